import time

from airflow.sdk import DAG, Variable, task

REGION, LOADED_AT = Variable.get("region"), time.time()

with DAG("top_level"):

    @task
    def see():
        return [REGION, LOADED_AT]

    see()
