"""A real Prometheus, and Weights & Biases offline."""

import json
import math
import socket
import unittest
import urllib.parse
import urllib.request

from common import EXAMPLES, ClusterTest, free_port

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Watching(ClusterTest):
    def query(self, port, expression):
        expression = expression.replace("$experiment", ".*").replace("$__rate_interval", "1m")
        try:
            with DIRECT.open(
                f"http://127.0.0.1:{port}/api/v1/query?query={urllib.parse.quote(expression)}"
            ) as answer:
                return json.load(answer)["data"]["result"]
        except OSError:
            return []

    def test_every_query_of_the_dashboard_returns_data(self):
        metrics, port = free_port(), free_port()
        name = 'a "run"\\'
        trainer = self.train("--metrics", metrics, "--gate-games=2", "--generations=9999", out=name)
        job = {"job_name": "hornbeam", "static_configs": [{"targets": [f"127.0.0.1:{metrics}"]}]}
        settings = self.folder / "prometheus.yml"
        settings.write_text(
            json.dumps({"global": {"scrape_interval": "1s"}, "scrape_configs": [job]})
        )
        server = self.start(
            "prometheus",
            f"--config.file={settings}",
            f"--storage.tsdb.path={self.folder}/data",
            f"--web.listen-address=127.0.0.1:{port}",
        )
        panels = json.loads((EXAMPLES / "dashboard.json").read_text())["panels"]
        expressions = [target["expr"] for panel in panels for target in panel["targets"]]
        self.assertGreater(len(expressions), 7)

        def answers(expression):
            return [s for s in self.query(port, expression) if math.isfinite(float(s["value"][1]))]

        self.wait_for(lambda: all(map(answers, expressions)), trainer, server)
        self.assertEqual(answers("hornbeam_games")[0]["metric"]["experiment"], name)
        self.assertGreater(float(answers("hornbeam_positions_total")[0]["value"][1]), 0)
        self.assertRaises(ConnectionRefusedError, socket.create_connection, ("127.0.0.2", metrics))

    def test_wandb_logs_offline(self):
        self.assert_exits(self.train("--wandb=offline", "--generations=1"))
        (record,) = self.folder.glob("run/wandb/offline-run-*/*.wandb")
        self.assertIn(b"loss/policy", record.read_bytes())
        self.assert_nothing_was_sent_out()

    def test_a_stopped_run_resumes_under_its_id(self):
        trainer = self.train("--wandb=offline", "--generations=9999")
        self.wait_for((self.folder / "run/checkpoint.pt").exists, trainer)
        trainer.terminate()
        self.assert_exits(trainer, 143)
        self.assert_exits(self.train("--wandb=offline", "--generations=0"))
        kept = (self.folder / "run/wandb-id").read_text().strip()
        names = [path.stem for path in self.folder.glob("run/wandb/offline-run-*/*.wandb")]
        self.assertEqual(names, [f"run-{kept}"] * 2)


if __name__ == "__main__":
    unittest.main()
