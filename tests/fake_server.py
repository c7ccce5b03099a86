"""An embedding server on loopback."""

import json
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server:
    """`embed` turns texts into vectors. `respond` may answer a request in its own way instead."""

    def __init__(self, embed):
        self.embed, self.respond, self.requests = embed, lambda texts: None, []
        self.loaded = threading.Event()
        self.loaded.set()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                texts = body.get("input") or body["inputs"]
                outer.requests.append({"path": self.path, "headers": self.headers, "texts": texts})
                # As in Ollama, a load ends with the connection of the client that waits for it.
                while not outer.loaded.is_set():
                    if select.select([self.connection], [], [], 0.02)[0]:
                        return
                status, reply, *headers = outer.respond(texts) or outer.usual(body, texts)
                self.send_response(status)
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

            def log_message(self, *args):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.handle_error = lambda *args: None  # a client may hang up
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def usual(self, body, texts):
        vectors = self.embed(texts)
        data = [{"index": i, "embedding": vector} for i, vector in enumerate(vectors)]
        return 200, vectors if "inputs" in body else {"data": data[::-1]}

    def sent(self):
        return [text for request in self.requests for text in request["texts"]]

    def close(self):
        self.loaded.set()
        self._http.shutdown()
        self._http.server_close()
