import csv
import io
import json
import zipfile
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sip_bench.core.errors import InputError
from sip_bench.tables.files import File
from sip_bench.tables.preview import Misread
from sip_bench.youtube.sources.channel_files import read_channels
from sip_bench.youtube.suites.performance import rank

DAY = datetime(2022, 12, 18, tzinfo=UTC)
STUDIO = 'Content,Video title,Video publish time,Views\nTotal,,,9\n -a,Oak,"Dec 18, 2022",9\n'
DAILY = "Date,Content,Video title,Video publish time,Views\n2023-01-01,-a,Oak,2022-12-18,1\n"


def read(text, name="channel.csv", **columns):
    return read_channels(File(name, text.encode("utf-8-sig")), columns)


def videos(text, name="channel.csv", **columns):
    [channel] = read(text, name, **columns).channels
    return channel.videos


def with_column(header, values):
    sheet = io.StringIO()
    rows = [{"title": f"Video {n}", "views": 1, header: value} for n, value in enumerate(values)]
    writer = csv.DictWriter(sheet, ["note", *rows[0]])
    writer.writeheader()
    writer.writerows(rows)
    return sheet.getvalue()


@pytest.mark.parametrize(
    "written",
    [
        *("2022-12-18", "2022-12-18T01:00:00+01:00", "20221218", "2022/12/18", "18-12-2022"),
        *("12/18/2022", "18.12.22", "12/18/2022 12:00 AM", "Dec 18, 2022", "18-Dec-22"),
        *("Sunday, December 18th, 2022", "18. Dez. 2022", "18 dic 2022", "18 de dez. de 2022"),
        *("18 déc. 2022", "44913", "1671321600", "1671321600000", "2022-12-18 00:00:00 UTC"),
        "Sun Dec 18 2022 01:00:00 GMT+0100 (CET)",
    ],
)
def test_dates_are_read_alike(written):
    assert videos(with_column("published", [written]))[0].published_at == DAY


@pytest.mark.parametrize(
    "written",
    [
        "1234",
        "1,234",
        "1.234",
        "1 234",
        "1\u202f234",
        "1'234",
        "1234.0",
        "1.234,00",
        "1.234K",
        "1.234E+03",
    ],
)
def test_counts_are_read_alike(written):
    found = videos(with_column("views", [written, "5", "N/A"]))
    assert [video.views for video in found] == [1234, 5, None]


@pytest.mark.parametrize("written", ["754", "754.000", "12:34", "0:12:34", "PT12M34S"])
def test_durations_are_read_alike(written):
    assert videos(with_column("duration", [written]))[0].duration_seconds == 754


@given(
    st.lists(st.dates(date(2006, 1, 1), date(2025, 12, 31))),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y", "%Y%m%d"]),
)
def test_one_clear_date_settles_its_column(days, style):
    days = [*days, DAY.date()]
    found = videos(with_column("date", [day.strftime(style) for day in days]))
    assert [video.published_at.date() for video in found] == days


@given(st.lists(st.integers(0, 10**11), min_size=1), st.sampled_from([",", ".", " ", ""]))
def test_counts_survive_any_grouping(counts, group):
    found = videos(with_column("views", [f"{n:,}".replace(",", group) for n in counts]))
    assert [video.views for video in found] == counts


@pytest.mark.parametrize(
    ("header", "values", "message"),
    [
        ("date", ["01/01/2022", "01/02/2022"], 'Line 3 .* "01/02/2022" .* 01 February or 02 Jan'),
        ("date", ["18/12/2022", "12/18/2022"], 'Line 3 .* "12/18/2022" .* line 2 has "18/12/2022"'),
        ("date", ["3 days 12 hours ago"], "Line 2 .* not a date"),
        ("date", ["Dec 2022"], "Line 2 .* not a date"),
        ("views", ["1,234", "1.234"], 'Line 3 .* "1.234" .* another way'),
        ("views", ["7", "12.5"], 'Line 3 .* "12.5" .* not a whole number'),
        ("views", ["-3"], "Line 2 .* not a whole number"),
    ],
)
def test_an_ambiguous_column_is_refused_with_line_and_value(header, values, message):
    with pytest.raises(InputError, match=message):
        read(with_column(header, values))


def test_an_optional_column_that_cannot_be_read_is_unknown_and_said_to_be():
    found = read(with_column("comments", ["3", "reshoot the intro"]))
    assert [video.comment_count for video in found.channels[0].videos] == [None, None]
    assert "reshoot the intro" in found.channels[0].notes[0]


def test_repeated_rows_count_once_and_ids_do_not_depend_on_order_or_views():
    found = read("title,date,views\nA,2022-01-01,5\nA,2022-02-01,6\nA,2022-01-01,8")
    first, second = found.channels[0].videos
    assert (first.views, second.views) == (8, 6)
    assert found.preview.omissions == ["1 left out, a repeat of another row: line 2."]
    again = videos("title,date,views\nA,20220201,1\nA,20220101,2")
    assert [video.id for video in again] == [second.id, first.id]


def test_ids_that_excel_ruined_do_not_merge_videos_and_a_shared_id_is_refused():
    text = "id,title,date,views\n#NAME?,A,2022-01-01,5\n#NAME?,B,2022-02-01,6"
    assert len(videos(text)) == 2
    with pytest.raises(InputError, match=r'Line 3 .* the id "x", as line 2 does'):
        read(text.replace("#NAME?", "x"))


def test_several_channels_are_split():
    found = read("channel,title,views\nOak,A,1\nElm,B,2\nOak,C,3").channels
    assert [(channel.title, len(channel.videos)) for channel in found] == [("Oak", 2), ("Elm", 1)]


def test_unknown_headers_can_be_chosen():
    text = "Episode,Plays\nA,5"
    with pytest.raises(Misread, match="--column title=HEADER") as refusal:
        read(text)
    assert refusal.value.preview.headers == ["Episode", "Plays"]
    assert videos(text, title="episode", views="Plays")[0].views == 5
    with pytest.raises(InputError, match='no column "Hits"'):
        read(text, views="Hits")


@pytest.mark.parametrize(
    "header",
    [
        "Contenido,Título del vídeo,Hora de publicación del vídeo,Visualizaciones",
        "Conteúdo,Título do vídeo,Horário de publicação do vídeo,Visualizações",
        "Contenu,Titre de la vidéo,Heure de publication de la vidéo,Vues",
    ],
)
def test_studio_exports_read_alike_in_each_language_and_warn_of_the_period(header):
    [channel] = read(header + STUDIO[STUDIO.index("\n") :]).channels
    assert [(v.id, v.title, v.published_at, v.views) for v in channel.videos] == [
        ("-a", "Oak", DAY, 9)
    ]
    assert "may not be lifetime views" in channel.notes[0]


@pytest.mark.parametrize(("start", "warned"), [("2023-01-01", True), ("2020-01-01", False)])
def test_a_studio_zip_gives_its_table_its_channel_and_its_period(start, warned):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("Chart data.csv", DAILY)
        archive.writestr("Totals.csv", "Date,Views\n2023-01-01,1")
        archive.writestr("Table data.csv", STUDIO)
    found = read_channels(File(f"Content {start}_2023-06-01 Oak & Co.zip", data.getvalue()))
    [channel] = found.channels
    assert (channel.title, channel.videos[0].views) == ("Oak & Co", 9)
    assert channel.fetched_at.date() == date(2023, 6, 1)
    assert ["not lifetime views" in note for note in found.preview.notes] == [True] * warned


def test_studios_daily_figures_are_refused():
    with pytest.raises(InputError, match=r"a row for each day.*Table data\.csv"):
        read(DAILY)


def test_yt_dlps_flat_list_needs_raw_tiers():
    def tab(kind):
        entry = {"_type": "url", "title": kind, "channel": None, "timestamp": None}
        url = f"https://www.youtube.com/{kind}/abc"
        return {"entries": [entry | {"id": kind, "view_count": 1200, "url": url}, None]}

    listing = {"channel": "Oak", "epoch": 1671321600, "entries": [tab("videos"), tab("shorts")]}
    [channel] = read(json.dumps(listing), "list.json").channels
    assert (channel.title, channel.fetched_at) == ("Oak", DAY)
    assert [video.short for video in channel.videos] == [None, True]
    assert any("rounded" in note for note in channel.notes)
    with pytest.raises(InputError, match="--tiers raw"):
        rank(channel, "relative")


def test_yt_dlps_full_output_keeps_comments_without_their_authors():
    comment = {"text": "Nice", "author": "@someone", "timestamp": 1671321600}
    line = {"id": "a", "title": "A", "upload_date": "20221218", "view_count": 5}
    [video] = videos(
        json.dumps(line | {"comments": [comment], "live_status": "is_live"}), "a.jsonl"
    )
    assert (video.published_at, video.live) == (DAY, True)
    assert [dict(each) for each in video.comments] == [{"text": "Nice", "written_at": DAY}]


@pytest.mark.parametrize(
    "mark", [{"live_status": "was_live"}, {"liveStreamingDetails": {"actualEndTime": "2022-12-18"}}]
)
def test_a_finished_broadcast_and_its_language_are_known_from_a_file(mark):
    line = {"title": "A", "views": 5, "language": "de"}
    ended, plain = videos(json.dumps([line | mark, line | {"title": "B"}]), "a.json")
    assert (ended.stream, ended.live, ended.language, plain.stream) == (True, False, "de", False)


def test_accents_as_macos_writes_them_give_the_same_videos():
    sheet = "title,views,channel\nCafé,5,Zoé\nThé,6,Zoé"
    assert read(sheet.replace("é", "e\u0301", 2)).channels == read(sheet).channels


def test_saved_api_replies_are_read_page_by_page(outside_data):
    page = (outside_data / "recorded/youtube/videos_full.json").read_text()
    [channel] = read(f"[{page},{page.replace('V4DDt30Aat4', 'another')}]", "pages.json").channels
    assert (channel.title, channel.youtube_id) == ("Google Search Stories", None)
    figures = [(v.views, v.likes, v.comment_count, v.duration_seconds) for v in channel.videos]
    assert figures == [(3603770, 1827, 358, 159)] * 2


@pytest.mark.parametrize(
    ("name", "total", "usable", "also"),
    [
        ("cooking.csv", 812, 811, lambda c: c.fetched_at.date() == date(2025, 8, 11)),
        ("data_tutorials.csv", 422, 422, lambda c: c.videos[0].duration_seconds == 886),
        ("hardware_es.csv", 228, 228, lambda c: "\n" in c.videos[0].description),
        ("stories_zh.json", 277, 276, lambda c: c.title == "老高與小茉 Mr & Mrs Gao"),
        ("studio_en.csv", 48, 46, lambda c: c.videos[0].views == 13386),
        ("studio_de.csv", 48, 46, lambda c: c.videos[5].id == "-5M34O1QhPi"),
    ],
)
def test_real_files_give_all_of_their_videos(outside_data, name, total, usable, also):
    found = read_channels(File.read(outside_data / "channels" / name))
    [channel] = found.channels
    assert len({video.id for video in channel.videos}) == len(channel.videos) == total
    assert found.preview.found.startswith(f"{usable} usable videos of {total}")
    assert also(channel)


def test_the_wrong_studio_tab_is_refused_naming_the_right_one(outside_data):
    with pytest.raises(InputError, match=r'"Geography" tab.*Content tab'):
        read_channels(File.read(outside_data / "channels/studio_geography_tab.csv"))


@pytest.mark.parametrize("key", ["videos", "uploads"])
def test_videos_may_be_kept_under_their_ids(key):
    kept = {"a": {"snippet": {"title": "Oak"}, "views": 9}, "b": {"title": "Ash", "views": 1}}
    [channel] = read(json.dumps({"channel": "Wood", key: kept}), "a.json").channels
    assert channel.title == "Wood"
    assert [(v.id, v.title, v.views) for v in channel.videos] == [("a", "Oak", 9), ("b", "Ash", 1)]


@pytest.mark.parametrize("header", ["Uploaded Date", "date_uploaded", "Posted on", "Publish_Date"])
def test_the_usual_names_for_the_date(header):
    assert videos(with_column(header, ["2022-12-18"]))[0].published_at == DAY


def test_a_missing_column_is_named_with_the_way_to_choose_it():
    assert (
        "--column published=HEADER" in read("title,views,when\nOak,9,2022-12-18").preview.notes[0]
    )
    with pytest.raises(Misread, match=r"each video's title.*--column title=HEADER"):
        read("Content,Views\nTotal,9\n-a,9")


@pytest.mark.parametrize("by_id", [True, False])
def test_videos_are_found_under_keys_that_say_nothing(by_id):
    rows = {
        f"v{n}": {"title": f"T{n}", "publishedAt": "2024-01-02", "viewCount": n} for n in (1, 2)
    }
    data = rows if by_id else list(rows.values())
    whole = {"UC1": {"channel_statistics": {"viewCount": 3}, "video_data": data}}
    found = videos(json.dumps(whole), "a.json")
    assert [(video.title, video.views) for video in found] == [("T1", 1), ("T2", 2)]
