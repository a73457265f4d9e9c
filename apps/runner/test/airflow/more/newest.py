from datetime import timedelta

from airflow.sdk import DAG, Asset, ExceptionRetryPolicy, RetryAction, RetryRule, task

FEED = Asset("feed")
AT_ONCE = RetryRule(exception=KeyError, action=RetryAction.RETRY, retry_delay=timedelta(seconds=1))

with DAG("state"):

    @task(retries=1, retry_policy=ExceptionRetryPolicy(rules=[AT_ONCE]), outlets=[FEED])
    def resume(task_state_store, asset_state_store):
        if task_state_store.get("job") is None:
            task_state_store.set("job", "j-1")
            raise KeyError
        runs = (asset_state_store[FEED].get("runs") or 0) + 1
        asset_state_store[FEED].set("runs", runs)
        return [task_state_store.get("job"), runs]

    resume()
