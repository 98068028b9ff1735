"""Times each pass whole."""

from pyengine.replay.session import open_session

from .saved import ToyResult


async def run(executor, asked, progress):
    async with open_session(executor, asked.seconds, progress) as session:
        chosen = list(session.choose_passes(asked.pass_name).items())[: asked.most_passes]
        await session.begin(scale=1, weight=len(chosen))
        times = {}
        for index, name in chosen:
            with session.frame.at(index) as whole:
                times[name] = (await session.measure(name, 1, [whole], lambda _: True)).of(whole)
        frame = session.frame.recorded
        return ToyResult(frame.number, times, session.quality, frame.stream)
