"""A child for stopping_test.cpp. It finishes each job that it is told of or asked for, and takes its time over it.

Its arguments are the seconds for a job, and any of: `ids`; `ahead`, to read all at once, agree to requests at once, and
drop its work when its input ends; `trap`, to exit with 0 at SIGTERM.
"""

import json
import os
import queue
import signal
import sys
import threading
import time
from pathlib import Path

seconds, *traits = sys.argv[1:]
jobs = queue.Queue()


def say(event, performative, **fields):
    if "ids" in traits:
        fields["id"] = f"{performative}-{event['seq']}"
    os.write(1, (json.dumps({"performative": performative, **fields}) + "\n").encode())


def finish(event):
    time.sleep(float(seconds))
    if event["performative"] == "request":
        say(event, "inform", conversation=event["conversation"], content=f"finished({event['content']})")
    else:
        say(event, "inform", receiver="boss", content=f"finished({event['content']})")


def work():
    while True:
        finish(jobs.get())


if "trap" in traits:
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
Path("pid").write_text(str(os.getpid()))
threading.Thread(target=work, daemon=True).start()
for line in sys.stdin:
    event = json.loads(line)
    if event["event"] != "sent" or event["receiver"] != "worker":
        continue
    if event["performative"] == "request":
        say(event, "agree", conversation=event["conversation"], content=event["content"])
    (jobs.put if "ahead" in traits else finish)(event)
os._exit(0)
