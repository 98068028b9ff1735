"""One rule tells a software adapter, from the names and the flag that a browser gives."""

import pytest

from pyengine.capture.model import AdapterInfo, StreamInfo
from pyengine.probe.inbox import Inbox
from pyengine.protocol import StreamOpened, encode_message

SOFTWARE = [
    AdapterInfo("google", "swiftshader"),
    AdapterInfo("mesa", "software"),
    AdapterInfo(description="llvmpipe (LLVM 19.1.7, 256 bits)"),
    AdapterInfo(device="Lavapipe"),
    AdapterInfo("microsoft", "warp"),
    AdapterInfo(description="Microsoft Basic Render Driver"),
    AdapterInfo(software=True),
]
HARDWARE = [
    AdapterInfo("nvidia", "hopper", description="NVIDIA H100 80GB HBM3"),
    AdapterInfo("apple", "metal-3"),
    AdapterInfo("intel", "gen-12lp", description="Mesa Intel(R) Xe Graphics"),
    AdapterInfo(description="Warpspeed 9"),
    AdapterInfo(),
]


@pytest.mark.parametrize("adapter", SOFTWARE + HARDWARE, ids=lambda adapter: adapter.name)
def test_a_pages_adapter_is_software_by_its_names_or_its_fallback_flag(adapter):
    inbox = Inbox()
    inbox.take("page", encode_message(StreamOpened(StreamInfo("1", adapter, context="page"))))
    _hello, opened, _status = inbox.drain()
    assert opened.stream.adapter.software == (adapter in SOFTWARE)
