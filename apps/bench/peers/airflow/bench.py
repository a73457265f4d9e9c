#!/usr/bin/env python3
"""Time an Airflow 3 installation on a throwaway Postgres.

Prints one JSON object on stdout and progress on stderr. Exits 0 only when every
run and every task succeeded. Linux, Python 3.9 or later, standard library only.
"""

import argparse
import json
import os
import pwd
import secrets
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

HERE = Path(__file__).resolve().parent
HOST = "127.0.0.1"
TASKS = {"bench_one": 1, "bench_two": 2, "bench_chain": 20, "bench_fanout": 100}
BEGAN = time.monotonic()
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Failed(Exception):
    pass


def say(text):
    print(f"[{time.monotonic() - BEGAN:5.0f}s] {text}", file=sys.stderr, flush=True)


def epoch(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def stat_fields(pid):
    """Fields of a process's stat line, from its state onwards."""
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()


def family(roots):
    """Ids of the given processes and of everything they started."""
    table = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            fields = stat_fields(name)
            table[int(name)] = (int(fields[1]), int(fields[3]))
        except (OSError, IndexError):
            pass
    found = {pid for pid, (_, leader) in table.items() if leader in roots}
    while True:
        more = {pid for pid, (parent, _) in table.items() if parent in found} - found
        if not more:
            return found
        found |= more


def cpu_seconds(pids):
    """CPU used so far, counting children that have already ended."""
    ticks = 0
    for pid in pids:
        try:
            ticks += sum(map(int, stat_fields(pid)[11:15]))
        except (OSError, IndexError):
            pass
    return ticks / os.sysconf("SC_CLK_TCK")


def pss_mb(pids):
    kb = 0
    for pid in pids:
        for name in ("smaps_rollup", "smaps"):
            try:
                lines = Path(f"/proc/{pid}/{name}").read_text().splitlines()
            except OSError:
                continue
            kb += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
            break
    return kb / 1024


class Bench:
    def __init__(self, args):
        self.args = args
        self.prefix = Path(args.prefix).resolve()
        self.airflow = str(self.prefix / "bin" / "airflow")
        self.tmp = Path(tempfile.mkdtemp(prefix="airflow-bench-"))
        self.home = self.tmp / "home"
        self.daemons = {}
        self.foreground = None
        self.postgres = None
        self.token = None
        self.password = secrets.token_hex(12)
        self.url = f"http://{HOST}:{args.port}"
        self.out = {
            "ok": False,
            "cores": len(os.sched_getaffinity(0)),
            "load_average_before": round(os.getloadavg()[0], 2),
            "samples": {},
        }
        self.env = {
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.tmp),
            "TMPDIR": str(self.tmp),
            "LANG": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "DO_NOT_TRACK": "1",
            "AIRFLOW_HOME": str(self.home),
            "AIRFLOW__CORE__EXECUTOR": "LocalExecutor",
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            "AIRFLOW__CORE__PARALLELISM": "8",
            # The rest is wiring, not tuning.
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"postgresql+psycopg2://bench:{self.password}@{HOST}:{args.port + 1}/postgres",
            "AIRFLOW__API__HOST": HOST,
            "AIRFLOW__API__PORT": str(args.port),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_hex(64),
        }

    def launch(self, name, argv, **options):
        options.setdefault("env", self.env)
        with open(self.tmp / f"{name}.log", "ab") as log:
            return subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.tmp,
                start_new_session=True,
                **options,
            )

    def run(self, name, argv, **options):
        began = time.monotonic()
        self.foreground = self.launch(name, argv, **options)
        code = self.foreground.wait()
        self.foreground = None
        if code:
            raise Failed(f"{name} exited {code}: {self.tail(name)}")
        return time.monotonic() - began

    def tail(self, name):
        return (self.tmp / f"{name}.log").read_text(errors="replace")[-1500:]

    def api(self, method, path, body=None):
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        data = None if body is None else json.dumps(body).encode()
        with HTTP.open(
            urllib.request.Request(self.url + path, data, headers, method=method), timeout=60
        ) as response:
            return json.load(response)

    def until(self, check, every):
        while True:
            for name, process in {**self.daemons, "postgres": self.postgres}.items():
                if process.poll() is not None:
                    raise Failed(f"{name} stopped by itself: {self.tail(name)}")
            try:
                value = check()
                if value:
                    return value
            except (urllib.error.URLError, ConnectionError):
                pass
            time.sleep(every)

    def record(self, key, values, digits):
        self.out[key] = round(statistics.median(values), digits)
        self.out["samples"][key] = [round(v, digits) for v in values]
        say(f"{key} = {self.out[key]}")

    def start_postgres(self):
        for port in (self.args.port, self.args.port + 1):
            with socket.socket() as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                try:
                    probe.bind((HOST, port))
                except OSError as error:
                    raise Failed(
                        f"port {port} is taken; choose another pair with --port"
                    ) from error
        bindir = Path(
            self.args.pg_bin
            or subprocess.check_output(["pg_config", "--bindir"], text=True).strip()
        )
        root = self.tmp / "pg"
        root.mkdir(mode=0o700)
        (root / "password").write_text(self.password)
        options = {"env": {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            user = pwd.getpwnam("postgres")
            self.tmp.chmod(0o711)
            for path in (root, root / "password"):
                os.chown(path, user.pw_uid, user.pw_gid)
            options.update(user=user.pw_uid, group=user.pw_gid, extra_groups=[])
        self.run(
            "initdb",
            [
                bindir / "initdb",
                "-D",
                root / "data",
                "-U",
                "bench",
                "-E",
                "UTF8",
                "-A",
                "scram-sha-256",
                "--pwfile",
                root / "password",
            ],
            **options,
        )
        port = str(self.args.port + 1)
        self.postgres = self.launch(
            "postgres",
            [bindir / "postgres", "-D", root / "data", "-h", HOST, "-p", port, "-k", ""],
            **options,
        )
        self.until(
            lambda: subprocess.call([bindir / "pg_isready", "-q", "-h", HOST, "-p", port]) == 0, 0.2
        )

    def first_start(self):
        self.home.mkdir(mode=0o700)
        shutil.copytree(HERE / "dags", self.home / "dags")
        (self.home / "simple_auth_manager_passwords.json.generated").write_text(
            json.dumps({"admin": self.password})
        )
        began = time.monotonic()
        self.out["migrate_s"] = round(self.run("migrate", [self.airflow, "db", "migrate"]), 1)
        # The scheduler's log server would listen on every interface, so it stays off.
        for argv in (["api-server"], ["scheduler", "--skip-serve-logs"], ["dag-processor"]):
            self.daemons[argv[0]] = self.launch(argv[0], [self.airflow, *argv])

        def healthy():
            health = self.api("GET", "/api/v2/monitor/health")
            return all(
                health[part]["status"] == "healthy" for part in ("metadatabase", "scheduler")
            )

        self.until(healthy, 0.2)
        self.record("first_start_to_healthy_s", [time.monotonic() - began], 1)
        self.token = self.api(
            "POST", "/auth/token", {"username": "admin", "password": self.password}
        )["access_token"]
        self.out["airflow_version"] = self.api("GET", "/api/v2/version")["version"]
        self.until(lambda: self.api("GET", "/api/v2/dags")["total_entries"] == len(TASKS), 0.5)
        for dag in TASKS:
            self.api("PATCH", f"/api/v2/dags/{dag}", {"is_paused": False})

    def idle(self, suffix):
        time.sleep(5)
        roots = {p.pid for p in self.daemons.values()}
        began, before = time.monotonic(), cpu_seconds(family(roots))
        time.sleep(15)
        pids = family(roots)
        used = (cpu_seconds(pids) - before) / (time.monotonic() - began)
        self.record(f"idle_cpu_percent{suffix}", [100 * used], 1)
        self.record(f"idle_pss_mb{suffix}", [pss_mb(pids)], 0)
        self.out[f"idle_processes{suffix}"] = len(pids)

    def check(self, dag, run):
        path = f"/api/v2/dags/{dag}/dagRuns/{quote(run['dag_run_id'], safe='')}"
        tasks = self.api("GET", f"{path}/taskInstances?limit=100")["task_instances"]
        good = sum(t["state"] == "success" for t in tasks)
        if run["state"] != "success" or good != TASKS[dag]:
            raise Failed(f"{dag} ended {run['state']} with {good} of {TASKS[dag]} tasks successful")
        return tasks

    def trigger(self, dag):
        """Start a run over REST and wait for it. Times come from Airflow's own records."""
        sent = time.time()
        run = self.api("POST", f"/api/v2/dags/{dag}/dagRuns", {"logical_date": None})
        path = f"/api/v2/dags/{dag}/dagRuns/{quote(run['dag_run_id'], safe='')}"

        def ended():
            now = self.api("GET", path)
            return now if now["state"] in ("success", "failed") else None

        run = self.until(ended, 1)
        return {
            "sent": sent,
            "path": path,
            "tasks": self.check(dag, run),
            "seconds": epoch(run["end_date"]) - epoch(run["start_date"]),
        }

    def scheduled(self):
        self.trigger("bench_one")  # warm-up, not counted
        marked, entered = [], []
        for i in range(5):
            time.sleep(0.2 * i)  # land at different points of the scheduler's loop
            run = self.trigger("bench_one")
            marked.append(epoch(run["tasks"][0]["start_date"]) - run["sent"])
            stamp = self.api("GET", f"{run['path']}/taskInstances/stamp/xcomEntries/return_value")
            entered.append(float(stamp["value"]) - run["sent"])
        self.record("trigger_to_first_task_s", marked, 2)
        self.record("trigger_to_user_code_s", entered, 2)
        self.record("chain_ms_per_hop", [1000 * self.trigger("bench_chain")["seconds"] / 20], 0)
        self.record("fanout_tasks_per_s", [100 / self.trigger("bench_fanout")["seconds"]], 2)

    def dags_test(self):
        # Only the API stays up, to confirm the results afterwards.
        self.stop([self.daemons.pop("scheduler"), self.daemons.pop("dag-processor")])
        walls = [
            self.run("dags-test", [self.airflow, "dags", "test", "bench_two"]) for _ in range(3)
        ]
        runs = self.api("GET", "/api/v2/dags/bench_two/dagRuns")["dag_runs"]
        if len(runs) != len(walls):
            raise Failed(f"dags test left {len(runs)} runs, expected {len(walls)}")
        for run in runs:
            self.check("bench_two", run)
        self.record("dags_test_wall_s", walls, 2)

    def measure(self):
        size = subprocess.check_output(["du", "-sk", self.prefix], text=True).split()[0]
        self.out["install_size_mb"] = round(int(size) / 1024)
        self.start_postgres()
        self.first_start()
        self.idle("")
        self.scheduled()
        self.idle("_after_work")
        self.dags_test()
        self.out["ok"] = True

    @staticmethod
    def stop(processes, first=signal.SIGTERM):
        roots = {p.pid for p in processes}
        born = {}
        for pid in family(roots):
            try:
                born[pid] = stat_fields(pid)[19]
            except (OSError, IndexError):
                pass
        for process in processes:
            process.send_signal(first)
        limit = time.monotonic() + 8
        while time.monotonic() < limit and any(p.poll() is None for p in processes):
            time.sleep(0.1)
        late = family(roots)
        for pid in set(born) | late:
            try:
                if pid in late or stat_fields(pid)[19] == born[pid]:  # not a reused id
                    os.kill(pid, signal.SIGKILL)
            except (OSError, IndexError):
                pass
        for process in processes:
            process.wait()

    def clean(self):
        self.stop([p for p in (*self.daemons.values(), self.foreground) if p])
        if self.postgres:
            self.stop([self.postgres], signal.SIGINT)
        if self.args.keep:
            say(f"kept {self.tmp}")
        else:
            shutil.rmtree(self.tmp, ignore_errors=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", help="folder that holds bin/airflow")
    parser.add_argument("--port", type=int, default=18080, help="API port; Postgres takes the next")
    parser.add_argument("--pg-bin", help="folder that holds initdb (default: pg_config --bindir)")
    parser.add_argument("--limit", type=int, default=450, help="give up after this many seconds")
    parser.add_argument(
        "--keep", action="store_true", help="keep the temporary folder and its logs"
    )
    args = parser.parse_args()
    if not os.access(Path(args.prefix) / "bin" / "airflow", os.X_OK):
        parser.error(f"no bin/airflow under {args.prefix}")

    def interrupted(number, _frame):
        raise Failed("time limit reached" if number == signal.SIGALRM else "interrupted")

    signals = (signal.SIGALRM, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    bench = Bench(args)
    try:
        for number in signals:
            signal.signal(number, interrupted)
        signal.alarm(args.limit)
        bench.measure()
    except (Failed, OSError, subprocess.SubprocessError) as error:
        bench.out["error"] = str(error)
    finally:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        bench.clean()
    bench.out["bench_wall_s"] = round(time.monotonic() - BEGAN)
    bench.out["samples"] = {k: v for k, v in bench.out.pop("samples").items() if len(v) > 1}
    print(json.dumps(bench.out, indent=2))
    return 0 if bench.out["ok"] else 1


if __name__ == "__main__":
    sys.exit(main())
