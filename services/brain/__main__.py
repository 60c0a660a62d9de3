import asyncio

from common.bus.jobs import Job
from common.bus.worker import Worker
from common.llm import open_llm
from common.messages import Answer, Think
from common.models.catalogue import catalogue
from common.service import Record, Service, run_service
from services.brain.chat import Chat
from services.brain.converse import Converser
from services.brain.engine import Brain
from services.brain.household import Household
from services.brain.skills import SKILLS


async def serve(service: Service) -> None:
    home, config = service.home, service.config
    async with open_llm(home, config.llm) as http:
        converser = Converser(Chat(http, config.llm), lambda: sentence_limit(service))
        brain = Brain(SKILLS, converser, Household(home.config_file, config.home).current)

        async def think(request: Think, job: Job) -> Answer:
            return await brain.think(
                request, job.emit if request.stream else lambda _: job.checkpoint()
            )

        await brain.think(Think(text="What time is it?"), lambda _: None)
        service.report(model=None)
        worker = Worker(home, service.name)
        worker.on(Think, think)
        await worker.serve(*([] if config.llm.url else [converser.warm_up()]))


def sentence_limit(service: Service) -> int | None:
    """The catalogue's limit for the bundled model, which may start long after the brain does."""
    running = Record.read(service.home, "llm").model
    return next(
        (entry.max_sentences for entry in catalogue()["llm"] if entry.name == running), None
    )


run_service("brain", lambda service: asyncio.run(serve(service)))
