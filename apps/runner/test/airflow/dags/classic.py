import logging
from datetime import datetime, timezone
from decimal import Decimal

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, BaseHook, Param, Variable
from airflow.sdk.log import mask_secret

VALUE = {"at": datetime(2024, 5, 1, tzinfo=timezone.utc), "sum": Decimal("1.10"), "pair": (1, 2.0)}
VALUE |= {"big": 2**60, "__proto__": None}


def push(ti):
    from lib.rates import RATE

    ti.xcom_push("rich", VALUE)
    assert ti.xcom_pull(key="rich") == VALUE
    mask_secret("made-" + "up-in-the-task")
    ti.xcom_push("token", "made-" + "up-in-the-task")
    connection = BaseHook.get_connection("shop")
    print("password", connection.password, connection.port, connection.extra_dejson)
    logging.getLogger(__name__).warning("rate %s", RATE)
    Variable.set("seen", {"rate": RATE}, serialize_json=True)
    return 21 * RATE


def pull(greeting, ti):
    assert ti.xcom_pull(task_ids="push", key="rich") == VALUE
    assert ti.xcom_pull(task_ids="push", key="absent") is None
    previous = ti.get_previous_dagrun()
    assert previous is None or previous.data_interval_end == previous.logical_date
    assert Variable.get("absent", default=7) == 7
    return [greeting, ti.xcom_pull(task_ids="push"), Variable.get("seen", deserialize_json=True)]


with DAG("classic", params={"city": Param("oslo", enum=["oslo", "rome"])}):
    greet = BashOperator(task_id="greet", bash_command="sql/greet.sh")
    last = PythonOperator(task_id="pull", python_callable=pull, op_args=[greet.output])
    EmptyOperator(task_id="start") >> PythonOperator(task_id="push", python_callable=push) >> last
