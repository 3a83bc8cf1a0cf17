"""The shop of shop.mas. It reads events on standard input, and writes its messages on standard output."""
import json
import sys


def reply(request: dict[str, str], performative: str, content: str) -> None:
    # After a resume a request may come again. With the same id, the same reply is then taken only once.
    message = {"conversation": request["conversation"], "performative": performative, "content": content,
               "id": f"{request['seq']} {performative}"}
    print(json.dumps(message), flush=True)


for line in sys.stdin:
    event = json.loads(line)
    if "reason" in event:
        print("turned away:", event["reason"], "- allowed:", event["allowed"], file=sys.stderr)
    elif event["event"] == "sent" and event["performative"] == "request":
        reply(event, "agree", event["content"])
        reply(event, "inform", f"DONE({event['content']})")
