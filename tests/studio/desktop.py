"""Plays the file manager and the window manager, which xdotool cannot, through Xlib."""
from ctypes import CDLL, byref, c_long, c_ulong, c_void_p

from window import wait_until

X = CDLL("libX11.so.6")
X.XOpenDisplay.restype = c_void_p
X.XInternAtom.restype = X.XCreateSimpleWindow.restype = X.XDefaultRootWindow.restype = c_ulong

# On a 64-bit machine each member of these events fills one long. The first five are common to all.
Event = c_long * 24
SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
NORMAL, ICONIC = 1, 3


class Desktop:
    def __init__(self, studio):
        self.display = c_void_p(X.XOpenDisplay(studio.screen.name.encode()))
        self.studio = int(studio.window())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        X.XCloseDisplay(self.display)

    def call(self, function, *arguments):
        widened = (c_ulong(each) if isinstance(each, int) else each for each in arguments)
        return function(self.display, *widened)

    def atom(self, name):
        return self.call(X.XInternAtom, name.encode(), 0)

    def send(self, kind, *members):
        self.call(X.XSendEvent, self.studio, 0, 0, byref(Event(kind, 0, 0, 0, self.studio, *members)))

    def drop(self, path):
        own = self.call(X.XCreateSimpleWindow, self.call(X.XDefaultRootWindow), 0, 0, 1, 1, 0, 0, 0)
        selection, uris = self.atom("XdndSelection"), self.atom("text/uri-list")
        self.call(X.XSetSelectionOwner, selection, own, 0)
        self.send(CLIENT_MESSAGE, self.atom("XdndEnter"), 32, own, 5 << 24, uris)
        self.send(CLIENT_MESSAGE, self.atom("XdndDrop"), 32, own)
        request = Event()
        wait_until(lambda: self.call(X.XCheckTypedEvent, SELECTION_REQUEST, byref(request)))
        answer, text = request[8], f"{path.as_uri()}\r\n".encode()
        self.call(X.XChangeProperty, self.studio, answer, uris, 8, 0, text, len(text))
        self.send(SELECTION_NOTIFY, selection, uris, answer)
        self.call(X.XSync, 0)

    def set_state(self, state):
        name = self.atom("WM_STATE")
        self.call(X.XChangeProperty, self.studio, name, name, 32, 0, (c_long * 2)(state), 2)
        self.call(X.XSync, 0)
