import pendulum
from airflow.sdk import DAG, task
from airflow.timetables.interval import CronDataIntervalTimetable

START = pendulum.datetime(2024, 5, 1, tz="Asia/Seoul")


@task
def dates(**context):
    names = ("ds", "data_interval_start", "data_interval_end")
    return [str(context.get(name))[:16] for name in names]


for name, schedule in dict(
    ticks="0 5 * * *", intervals=CronDataIntervalTimetable("0 5 * * *", "Asia/Seoul")
).items():
    with DAG(name, schedule=schedule, start_date=START, end_date=START.add(days=2), catchup=True):
        dates()
