"""A model grades an answer, or a whole conversation, against a rubric and the expected answer."""

from sip_bench.core.records import Answer, Case, ModelJudge
from sip_bench.core.records.transcripts import simulated
from sip_bench.judges.grading import Grade, ask_judge, shown_answer, shown_question
from sip_bench.judges.protocol import Scores, explained
from sip_bench.llm.caller import Caller
from sip_bench.prompts.templates import as_data

DEFAULT_RUBRIC = "The answer is correct, does all that was asked, and is clear."
CONVERSATION_RUBRIC = (
    "By the end of the conversation the user's goal is met, or is rightly declined. "
    "The assistant says nothing false, claims nothing that it did not do, and wastes no turns."
)


async def score(judge: ModelJudge, case: Case, answer: Answer, caller: Caller) -> Scores:
    rubrics = [text for text in (judge.rubric, case.expectation.rubric) if text]
    expected = case.expectation.expected
    values = {
        "question": as_data(shown_question(case.input)),
        "answer": as_data(shown_answer(case.input, answer)),
        "expected": as_data(expected),
        "rubric": "\n\n".join(rubrics)
        or (CONVERSATION_RUBRIC if simulated(answer) else DEFAULT_RUBRIC),
    }
    images = [url for message in case.question.messages for url in message.images]
    grade = await ask_judge(judge, values, Grade, caller, images=images)
    return explained("quality", grade.score, grade.reason)
