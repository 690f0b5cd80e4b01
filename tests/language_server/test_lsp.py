"""A scripted client of `texel lsp`, which also gives the studio's hover and completion."""
import json
import re
import subprocess

import pytest

from harness import EXAMPLES, TEXEL

URI = "file:///kernels/blur%20one.mlir"
HEAD = """!In = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>
!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>
func.func @copy(%src: !In, %dst: !Out, %gain: f32) {
  %x = gpu.global_id x
  %y = gpu.global_id y
"""
GOOD = HEAD + """  %color = memref.load %src[%y, %x] : !In
  memref.store %color, %dst[%y, %x] : !Out
  return
}
"""
CONTEXT = {"triggerKind": 1, "includeDeclaration": True}


def position_of(text, word):
    """Where it first stands, as the protocol counts."""
    before = re.split("\r\n|\r|\n", text[:text.index(word)])
    return {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le")) // 2}


class Client:
    def __init__(self, initialize=True, **options):
        self.process = subprocess.Popen([TEXEL, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.count = 0
        if initialize:
            assert self.request("initialize", {"capabilities": {}, **options})["result"]["capabilities"]

    def send(self, message):
        body = json.dumps(message).encode() if isinstance(message, dict) else message
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, wanted):
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            if wanted(message := json.loads(self.process.stdout.read(length))):
                return message

    def request(self, method, params):
        self.count += 1
        self.send({"jsonrpc": "2.0", "id": self.count, "method": method, "params": params})
        return self.receive(lambda message: message.get("id") == self.count)

    def notify(self, method, **params):
        self.send({"jsonrpc": "2.0", "method": method, "params": params})

    def edit(self, start, end, text):
        place = {"start": dict(zip(("line", "character"), start)),
                 "end": dict(zip(("line", "character"), end))}
        self.notify("textDocument/didChange", textDocument={"uri": URI, "version": 2},
                    contentChanges=[{"range": place, "text": text}])
        return self.diagnostics()

    def diagnostics(self):
        return self.receive(lambda message: "method" in message)["params"]["diagnostics"]

    def open(self, text):
        document = {"uri": URI, "languageId": "mlir", "version": 1, "text": text}
        self.send({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}})
        return self.diagnostics()

    def at(self, method, marked):
        """Opens the text, and asks about the place marked with |."""
        self.open(marked.replace("|", ""))
        position = position_of(marked, "|")
        return self.request(f"textDocument/{method}", {"textDocument": {"uri": URI}, "position": position,
                                                       "context": CONTEXT})["result"]

    def hover(self, marked):
        return self.at("hover", marked)["contents"]["value"]

    def completions(self, marked):
        return [item["textEdit"]["newText"] for item in self.at("completion", marked)["items"]]

    def close(self):
        assert self.request("shutdown", None)["result"] is None
        self.send({"jsonrpc": "2.0", "method": "exit"})
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0


@pytest.fixture
def client():
    client = Client()
    yield client
    client.close()


def errors(diagnostics):
    return [(one["range"]["start"]["line"], one["message"]) for one in diagnostics if one["severity"] == 1]


def test_a_lowering_error_is_at_its_line_until_mended(client):
    [(line, message)] = errors(client.open(GOOD.replace("format = rgba8", "mode = fetch")))
    assert line == 6 and "fetch" in message
    mended = client.edit((1, 46), (1, 58), "edge = wrap")
    assert errors(mended) == [] and any(one["severity"] == 3 and "src" in one["message"] for one in mended)


def test_choices_reach_the_lowering():
    client = Client(initializationOptions={"choices": "--target vulkan1.0 --unsupported error"})
    text = "func.func @k(%a: memref<4xi64>) {\n %x = gpu.global_id x\n" \
           " %v = arith.index_cast %x : index to i64\n" \
           " memref.store %v, %a[%x] : memref<4xi64>\n return\n}"
    assert "Int64" in errors(client.open(text))[0][1]
    client.close()


@pytest.mark.parametrize(
    "marked, words",
    [(GOOD.replace("store %color", "store %co|lor"), "%color : vector<4xf32>"),
     (GOOD.replace("%gain", "%g|ain").replace("\n", "\r\n"), "%gain : f32"),
     (GOOD.replace("memref.load", "memref.lo|ad"), "memref.load %src[%y, %x]"),
     (GOOD.replace(": !In\n", ": !I|n\n"), "edge = clamp"),
     (GOOD.replace("  return", '  gpu.printf "é😀 %d", %|x : index\n  return'), "%x : index"),
     (HEAD + "  %oops = arith.addf %gain,\n  %v = memref.load %src[%y, %x] : !In\n  %w = arith.mulf %|v, ",
      "%v : vector<4xf32>"), (HEAD + "  %w = texel.fra|ct", "x - floor(x)")])
def test_hover(client, marked, words):
    assert words in client.hover(marked)


@pytest.mark.parametrize("typed, first", [
    ("%v = memref.load %s|", "%src[%y, %x] : !In"),
    ("%v = memref.load %dst[%y, %x]|", " : !Out"),
    ("memref.store %gain, %dst[%y, %x] : |", "!Out"),
    ("%v = memref.lo|", "memref.load %src[%y, %x] : !In"),
    ("%v = arith.addf %g|", "%gain"),
    ("%v = arith.addf %gain, %gain : |", "f32"),
    ("%v = smooth|", "texel.smoothstep "),
    ("%broken = arith.what\n  %v = memref.load %src[%y, %|", "%y"),
    ("%v = memref.alloc() : memref<4xf32, #texel.image<edge = mi|", "mirror")])
def test_completion(client, typed, first):
    assert client.completions(f"{HEAD}  {typed}\n  return\n}}\n")[0] == first


def test_only_values_in_scope_are_offered(client):
    text = HEAD + "  %late = scf.execute_region -> f32 {\n    %inner = arith.negf %gain : f32\n" \
                  "    scf.yield %inner : f32\n  }\n" \
                  "  scf.for %i = %x to %y step %x {\n    %v = arith.negf %|\n  }\n" \
                  "  %after = arith.negf %gain : f32\n"
    assert client.completions(text) == ["%i", "%late", "%y", "%x", "%gain", "%dst", "%src"]


def test_mlirs_own_server_answers_the_rest(client):
    [place] = client.at("definition", GOOD.replace("store %color", "store %co|lor"))
    assert place["uri"] == URI and place["range"]["start"] == {"line": 5, "character": 2}
    assert "copy" in json.dumps(client.at("documentSymbol", "|" + GOOD))


def test_half_typed_and_hostile_text(client):
    text = (EXAMPLES / "blur.mlir").read_text()
    for end in range(text.index("func.func") + 12, len(text) - 3, 173):
        assert errors(client.open(text[:end]))
        for method in ("hover", "completion", "references"):
            client.at(method, text[:end - 1] + "|" + text[end - 1])
    assert "nested" in errors(client.open("!a = " + "tuple<" * 100000))[0][1]
    assert client.at("definition", "|!a = " + "tuple<" * 100000) is None
    client.send(b"{not json")
    client.send(b"[" * 1000000)
    assert client.receive(lambda message: "nests" in str(message))["error"]["code"] == -32700
    assert client.request("texel/unknown", {})["error"]["code"] == -32601
    assert errors(client.open(GOOD)) == []


# Each line has characters of two, three and four bytes before its names.
WIDE = """func.func @first() attributes {texel.note = "é画😀"} { return } func.func @k(%dst: memref<4xindex>) {
  gpu.printf "é画😀" %id = gpu.global_id x
  gpu.printf "😀😀" memref.store %id, %dst[%id] : memref<4xindex>
  return
}
"""
LINE_ENDS = pytest.mark.parametrize("mark, end", [("", "\n"), ("", "\r\n"), ("", "\r"), ("\ufeff", "\r\n")])


@LINE_ENDS
def test_columns_count_utf16_units_in_every_answer(client, mark, end):
    text = mark + WIDE.replace("\n", end)
    marked = text.replace("store %id", "store %i|d")
    [definition] = client.at("definition", marked)
    assert definition["range"] == {"start": position_of(text, "%id ="), "end": position_of(text, " = gpu")}
    places = [place["range"]["start"] for place in client.at("references", marked)]
    assert position_of(text, "%id,") in places and position_of(text, "%id]") in places
    assert client.at("hover", marked)["range"]["start"] == position_of(text, "%id,")
    first = client.at("completion", marked)["items"][0]
    assert first["textEdit"]["range"]["start"] == position_of(text, "%id,")
    [definition] = client.at("definition", text.replace("%dst[", "%d|st["))
    assert definition["range"]["start"] == position_of(text, "%dst:")
    assert json.dumps(position_of(text, "func.func @k"), sort_keys=True) in json.dumps(
        client.at("documentSymbol", "|" + text), sort_keys=True)
    broken = text.replace("store %id", "store %lost")
    assert client.open(broken)[0]["range"] == {"start": position_of(broken, "%lost"),
                                               "end": position_of(broken, ", %dst[")}


@LINE_ENDS
def test_edits_land_where_the_client_made_them(client, mark, end):
    assert errors(client.open(mark + GOOD.replace("  return", "  retur").replace("\n", end)))[0][0] == 7
    # A column past the line's end means its end, and not a place inside CRLF.
    assert errors(client.edit((7, 99), (7, 99), "n // 😀😀")) == []
    assert errors(client.edit((7, 14), (7, 16), end + "oops"))[0][0] == 8
    assert errors(client.edit((7, 99), (8, 4), "")) == []


def test_only_initialize_may_come_first():
    client = Client(initialize=False)
    client.notify("textDocument/didOpen", textDocument={"uri": URI, "version": 1, "text": GOOD})
    for method in "textDocument/hover", "shutdown", "texel/unknown":
        assert client.request(method, {})["error"]["code"] == -32002
    assert client.request("initialize", {"capabilities": {}})["result"]["capabilities"]["hoverProvider"]
    assert client.request("initialize", {"capabilities": {}})["error"]["code"] == -32600
    about = {"textDocument": {"uri": URI}, "position": position_of(GOOD, "%gain")}
    assert client.request("textDocument/hover", about)["result"] is None
    client.close()


def test_only_exit_may_follow_shutdown():
    client = Client()
    client.request("shutdown", None)
    for method in "textDocument/hover", "shutdown", "initialize":
        assert client.request(method, {})["error"]["code"] == -32600
    client.notify("textDocument/didOpen", textDocument={"uri": URI, "version": 1, "text": GOOD})
    client.notify("exit")
    assert client.process.communicate(timeout=60)[0] == b"" and client.process.returncode == 0


@pytest.mark.parametrize("initialize", [False, True])
def test_exit_without_shutdown_is_a_failure(initialize):
    client = Client(initialize)
    client.notify("exit")
    client.process.communicate(timeout=60)
    assert client.process.returncode == 1


def test_what_is_no_request_gets_an_error(client):
    for message in b"[]", b"7", b'{"jsonrpc": "2.0", "id": 70}':
        client.send(message)
        assert client.receive(lambda message: True)["error"]["code"] == -32600
    assert client.request("textDocument/hover", {"textDocument": {"uri": URI}})["error"]["code"] == -32602
