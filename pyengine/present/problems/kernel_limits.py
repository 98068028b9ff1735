"""Words for what limits a kernel."""

from pyengine.replay.rewrites.limits import Limit

#: What to change, for each limit that is known.
ADVICE = {
    Limit.MEMORY: "Move fewer bytes: use smaller types, share loads through workgroup memory, or "
    "fuse it with the kernel before or after it.",
    Limit.ARITHMETIC: "Do less arithmetic in each thread, or run fewer threads.",
    Limit.LAUNCH: "Give each thread more to do, or merge it with other dispatches.",
}
#: What each is called after "limited by".
LIMITS = {Limit.MEMORY: "memory", Limit.ARITHMETIC: "arithmetic", Limit.LAUNCH: "launching"}
