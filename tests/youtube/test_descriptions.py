from sip_bench.youtube.suites.drafts import clean_descriptions
from sip_bench.youtube.suites.performance import rank
from tests.fakes.channels import channel, video


def test_links_the_title_and_lines_that_an_earlier_upload_had_are_dropped():
    first = "episode 1\nA pie, and/or a tart.\n\nSUBSCRIBE: https://example.org/a\n-----"
    second = "Plans at www.example.org or bit.ly/x1 today\r\nSubscribe:  http://example.org/b"
    third = "详情https://example.org/c这是故事"
    uploads = [video(n, description=text) for n, text in enumerate([first, second, third], 1)]
    assert clean_descriptions(rank(channel(uploads), "raw").uploads) == {
        "v0001": "A pie, and/or a tart.\nSUBSCRIBE:",
        "v0002": "Plans at or today",
        "v0003": "详情这是故事",
    }
