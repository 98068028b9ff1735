"""Texts that hold a secret in an address, for the tests of the Python rules and the script's."""

from pathlib import Path

SECRET = "s3cr3tT0ken"
#: A page that puts its query wherever it can.
SECRET_PAGES = Path(__file__).parent / "browser" / "cdp" / "pages"

#: Each text, and what is left of it.
CLEANED = {
    f"https://a.test/x?access_token={SECRET}": "https://a.test/x",
    f"https://a.test/#{SECRET}": "https://a.test/",
    f"https://a.test/#/route?{SECRET}": "https://a.test/",
    f"https://a.test/?a=(1)'\\@/{SECRET}&at=10:30:15": "https://a.test/",
    f"https://me:{SECRET}@a.test/@vite/client": "https://a.test/@vite/client",
    f"app://./index.html?{SECRET}": "app://./index.html",
    f"blob:https://a.test/12#{SECRET}": "blob:https://a.test/12",
    f"about:blank#{SECRET}": "about:blank",
    f"data:text/javascript,const key = '{SECRET}'": "data:text/javascript'",
    f"Error\n at f (http://a.test/m.js?k=/({SECRET}:12:34)\n at http://a.test/#{SECRET}:5:6": (
        "Error\n at f (http://a.test/m.js:12:34)\n at http://a.test/:5:6"
    ),
    f"f@http://a.test/m.js?{SECRET}:12:34\n": "f@http://a.test/m.js:12:34\n",
    f'[Buffer "http://a.test/b?{SECRET}"] is invalid.': '[Buffer "http://a.test/b"] is invalid.',
    f"Cannot fetch '/api?k={SECRET}', or #id_token={SECRET}.": "Cannot fetch '/api', or .",
    f"https://a.test/?q=red oak tree&key={SECRET} mip 2": "https://a.test/ mip 2",
    f'Cannot fetch https://a.test/?as={{"key":"{SECRET}"}}.': "Cannot fetch https://a.test/.",
    f'https://a.test/?key="{SECRET}"': "https://a.test/",
    f'[Buffer "http://a.test/b?sig={SECRET}="] is bad.': '[Buffer "http://a.test/b"] is bad.',
    f"wood.png?{SECRET} mip 2": "wood.png mip 2",
}
#: Labels that only look a little like addresses.
UNCHANGED = ["ShadowMap #2", "ship.glb#Mesh0", "is it lit?", "a ? b : c", "blur@2x", "data: 4, 5"]
