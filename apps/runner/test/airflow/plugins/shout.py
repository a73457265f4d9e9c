from airflow.plugins_manager import AirflowPlugin


def shout(text):
    return text.upper()


class Loud(AirflowPlugin):
    name = "loud"
    macros = [shout]
