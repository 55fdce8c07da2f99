"""Starts the run in a network namespace of its own, where the agents can reach nothing but loopback."""

import os
import sys

NAMESPACE = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]

if __name__ == "__main__":
    run = f"from {__package__}.table import main; raise SystemExit(main())"
    os.execvp(NAMESPACE[0], [*NAMESPACE, sys.executable, "-c", run, *sys.argv[1:]])
