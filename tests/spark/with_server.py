"""Runs a command beside a small Spark Connect server on loopback: with_server.py COMMAND...

Run it with a Python that has the full pyspark. The command finds the server's URL in SPARK_TEST_REMOTE.
"""

import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyspark

STARTUP_SECONDS = 180


def start(port, token, folder, log):
    home = Path(pyspark.__file__).parent
    options = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.local.dir": folder,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.catalogImplementation": "in-memory",
        # Neither UTC nor the machine's, so that a time read in the wrong zone shows.
        "spark.sql.session.timeZone": "Asia/Seoul",
    }
    command = [
        *(home / "bin" / "spark-submit", "--master", "local[2]", "--driver-memory", "1g"),
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer"),
        *(part for key, value in options.items() for part in ("--conf", f"{key}={value}")),
    ]
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_CONNECT_AUTHENTICATE_TOKEN": token,
    }
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main(command):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="spark-") as folder, Path(folder, "log").open("wb") as log:
        server = start(port, token, folder, log)
        try:
            deadline = time.monotonic() + STARTUP_SECONDS
            while not is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"Spark did not start:\n{Path(log.name).read_text()[-3000:]}")
                time.sleep(0.2)
            # Only to `localhost` does pyspark send a token without TLS.
            url = f"sc://localhost:{port}/;token={token}"
            return subprocess.call(command, env=os.environ | {"SPARK_TEST_REMOTE": url})
        finally:
            server.kill()
            server.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
