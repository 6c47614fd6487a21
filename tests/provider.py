"""A model provider on loopback that speaks the wire formats of OpenAI, Anthropic and Gemini from a script."""

import contextlib
import json
import threading
import time
import zlib
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.wire_formats import Raw, read_call, stream_events, turn_in, write_reply


def svg(body, box="0 0 200 200"):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{body}</svg>'


def circle(radius=40, fill="red"):
    return svg(f'<circle cx="100" cy="100" r="{radius}" fill="{fill}"/>')


@dataclass
class Says:
    """A reply with something unusual about it. A script can also return a plain string."""

    text: str | None
    finish: str = "stop"
    tokens: tuple | None = (100, 50)
    model: str | None = None
    calls: tuple = ()
    """Of tools, as (name, arguments)."""
    signature: str | None = None
    cached: tuple = (0, 0)
    """Of the input tokens, those read from the cache, and those written to it."""


def as_says(reply):
    return reply if isinstance(reply, Says) else Says(reply)


@dataclass
class Fails:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    details: dict = field(default_factory=dict)


@dataclass
class Streams:
    """A streamed reply that "stalls", "breaks", is "unended", has "no usage" or "one index", or "pings"."""

    text: str | Says
    fault: str
    seconds: float = 0
    """For which it sends only pings."""


class Strict:
    """Signs a script's replies, and refuses a history in which one is altered, missing or out of place."""

    def __init__(self, script):
        self.script, self.sent, self.refused = script, set(), 0

    def __call__(self, call):
        if any(self._key(call, *each) not in self.sent for each in enumerate(call.history)):
            self.refused += 1
            return Fails(400, "The history is not what this model sent.")
        says = as_says(self.script(call))
        says = replace(says, signature=f"{zlib.crc32(repr((call.model, call.text, says)).encode()):08x}")
        self.sent.add(self._key(call, len(call.history), turn_in(call, write_reply(call, says))))
        return says

    def _key(self, call, place, turn):
        return json.dumps([call.model, place, turn], sort_keys=True)


DROPS, DRIPS = object(), object()


def answers(call, answer="yes", name="pelican bicycle", rating=4):
    """JSON for a judge's call. Each value may be a function of the question."""
    schema = call.schema or json.loads(call.text[call.text.rindex("\n") :])
    reply = {}
    for key, entry in schema["properties"].items():
        fields, question = entry["properties"], entry.get("description", "")
        if "rating" in fields:
            reason, outcome, value = "reason", "rating", rating
        else:
            reason, outcome, value = "evidence", "answer", answer if "enum" in fields["answer"] else name
        reply[key] = {reason: "scripted", outcome: value(question) if callable(value) else value}
    return json.dumps(reply)


def obliging(call):
    """Draws a circle that grows with each revision, is never satisfied, and as a judge says yes."""
    match call.step:
        case "judge":
            return answers(call)
        case "inspect":
            return f"It is too small ({call.turn}).\nVERDICT: REVISE"
        case "pick":
            return json.dumps({"reason": "scripted", "choice": "1"})
        case "preflight":
            return (
                Says(None, calls=[("echo", {"word": "hello"})])
                if call.tools and not call.tool_results
                else "OK"
            )
    return f"Here it is.\n```svg\n{circle(40 + 10 * call.turn)}\n```"


class Provider(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, script=obliging, keep_calls=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.calls = []
        self.keep_calls = keep_calls
        self.streams = True
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"

    @property
    def environment(self):
        return {
            "OPENAI_API_BASE": f"{self.url}/v1",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_API_BASE": self.url,
            "ANTHROPIC_BASE_URL": self.url,
            "GEMINI_API_BASE": f"{self.url}/v1beta",
            **{
                f"{name}_API_KEY": f"sk-{name.lower()}-0123456789"
                for name in ("OPENAI", "ANTHROPIC", "GEMINI")
            },
        }

    def on(self, step, reply):
        """Changes the reply to one step. `reply` may be a function of the call."""
        rest = self.script
        self.script = lambda call: (
            rest(call) if call.step != step else reply(call) if callable(reply) else reply
        )

    def steps(self, *names):
        return [call for call in self.calls if call.step in names]

    def handle_error(self, request, client_address):
        with contextlib.suppress(ConnectionError):  # clients are killed on purpose
            raise

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(data := self.rfile.read(length)) < length:
            return
        call, server = (
            read_call(
                self.path, json.loads(data), {name.lower(): value for name, value in self.headers.items()}
            ),
            self.server,
        )
        with server.lock:
            server.calls += [call] * server.keep_calls
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            reply = server.script(call)
        finally:
            with server.lock:
                server.in_flight -= 1
        if reply is DROPS:
            self.close_connection = True
        elif reply is DRIPS:
            self._begin(200, 10_000, {})
            for _ in range(300):
                self.wfile.write(b" ")
                time.sleep(0.1)
            self.close_connection = True
        elif isinstance(reply, Fails):
            error = {
                "error": {"message": reply.message, "type": "error", "code": reply.status} | reply.details
            }
            self._send(reply.status, json.dumps(error).encode(), reply.headers)
        elif isinstance(reply, Raw):
            self._send(200, reply.body, {})
        elif call.streams and server.streams:
            reply = reply if isinstance(reply, Streams) else Streams(reply, None)
            events = stream_events(call, write_reply(call, as_says(reply.text)), reply.fault == "one index")
            self._stream(events, reply.fault, round(reply.seconds / 0.05))
        else:
            self._send(200, json.dumps(write_reply(call, as_says(reply))).encode(), {})

    def _stream(self, events, fault, pings):
        ping = b'data: {"type": "ping"}\n\n' if "message" in events[0] else b": ping\n\n"
        if fault == "no usage":
            events[-2:] = [
                {key: value for key, value in each.items() if key != "usage"} for each in events[-2:]
            ]
        opening, body, ending = (
            "".join(f"data: {json.dumps(each)}\n\n" for each in part).encode()
            for part in (events[:1], events[1:-2], events[-2:])
        )
        if fault is None and "choices" in events[0]:
            ending += b"data: [DONE]\n\n"
        length = len(opening + ping * pings + body + ending * (fault != "unended"))
        self._begin(200, length, {"Content-Type": "text/event-stream"})
        self.wfile.write(opening)
        for _ in range(pings):
            time.sleep(0.05)
            self.wfile.write(ping)
        self.wfile.write(body + ending * (fault not in ("stalls", "breaks", "unended")))
        time.sleep(10 * (fault == "stalls"))
        self.close_connection = fault is not None

    def _begin(self, status, length, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": length, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send(self, status, body, headers):
        self._begin(status, len(body), headers)
        self.wfile.write(body)
