from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import dag, task, task_group


@task
def add(x, y=0):
    return x + y


@task(trigger_rule="none_failed")
def gather(values):
    return list(values)


@dag
def maps():
    @task(multiple_outputs=True)
    def split():
        return {"one": 1, "none": None}

    @task
    def listed(values):
        return values

    @task.short_circuit
    def is_even(x):
        return x % 2 == 0

    @task_group
    def each(x):
        double = add.override(task_id="double")(x, x)
        is_even(x) >> add.override(task_id="even")(double)
        return add.override(task_id="next")(double, 1)

    numbers, empty = listed([1, 2]), listed.override(task_id="empty")([])
    cases = dict(
        product=add.override(task_id="add_product").expand(x=numbers, y=[10, 20]),
        partial=add.override(task_id="add_partial").partial(y=split()["one"]).expand(x=numbers),
        kwargs=add.override(task_id="add_kwargs").expand_kwargs(
            numbers.zip(numbers).map(lambda pair: {"x": pair[0], "y": pair[1]})
        ),
        nothing=add.override(task_id="add_nothing").expand(x=empty),
        bash=BashOperator.partial(task_id="echo", map_index_template="{{ task.bash_command }}")
        .expand(bash_command=["echo a", "echo b"])
        .output,
        group=each.expand(x=numbers),
    )
    cases["again"] = add.override(task_id="add_again").expand(x=cases["partial"])
    for name, values in cases.items():
        gather.override(task_id=name)(values)


maps()
