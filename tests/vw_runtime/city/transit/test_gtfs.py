import datetime
import zipfile

import pytest

from tests.feeds import TIMES, WEEK, street, tables, write_feed
from vw_runtime import InputError
from vw_runtime.city.loading import load_town
from vw_runtime.city.transit import gtfs
from vw_runtime.city.transit.loading import load_feed, load_town_lines
from vw_runtime.city.transit.timetable import timetable_from_bytes

pytestmark = pytest.mark.rule("T60")

WEDNESDAY = datetime.date(2026, 6, 10)
NOON_S = 12 * 3600
DATES = "service_id,date,exception_type\n"


@pytest.fixture(scope="module")
def city():
    return street().city()


@pytest.fixture
def load(tmp_path, city):
    def read(day=WEDNESDAY, **changed):
        return load_feed(write_feed(tmp_path / "feed", **changed), city, day, 1)

    return read


def calls(timetable):
    return [
        [
            (call.stop, at_s - NOON_S)
            for call, at_s in zip(course.calls, trip.departs_s, strict=True)
        ]
        for trip in timetable.trips
        for course in [timetable.courses[trip.course]]
    ]


USUAL = [[("West End", 20), ("Café", 60), ("East End", 90)]]


def test_a_bus_calls_in_the_kerb_lane_beside_each_stop(load):
    (course,) = load().courses
    places = [course.point_at(call.along_m) for call in course.calls]
    assert [round(x) for x, _, _ in places] == [-150, 0, 150]
    assert all(-3 < y < 0 for _, y, _ in places)
    assert {call.side for call in course.calls} == {-1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
def test_any_usual_encoding_is_read(load, encoding):
    assert calls(load(encoding=encoding)) == USUAL


@pytest.mark.parametrize("folder", ["", "export/gtfs/"])
def test_a_zip_may_keep_its_files_in_a_folder(tmp_path, city, folder):
    with zipfile.ZipFile(tmp_path / "feed.zip", "w") as archive:
        for name, text in tables().items():
            archive.writestr(f"{folder}{name}.txt", text)
            archive.writestr(f"__MACOSX/{folder}._{name}.txt", "\0")
    assert calls(load_feed(tmp_path / "feed.zip", city, WEDNESDAY, 1)) == USUAL


def test_columns_and_rows_may_be_in_any_order_untidy_and_repeated(load):
    times = (
        "\r\n Stop_Sequence ,STOP_ID,trip_id,departure_time,arrival_time\r\n30,e,t,12:01:30,\r\n"
        '\r\n,,,,\r\n4, "w",t,12:00:20,12:00:10,\r\n10,m,t,12:01\r\n10,m,t,12:01\r\n'
    )
    assert calls(load(stop_times=times, trips=tables()["trips"] + "r,daily,t\n")) == USUAL


def test_calendar_dates_remove_a_day(load):
    assert calls(load(calendar_dates=DATES + "daily,20260610,2\n")) == []


def test_calendar_dates_alone_are_enough(load):
    assert calls(load(calendar=None, calendar_dates=DATES + "daily,20260610,1\n")) == USUAL


def test_frequencies_repeat_a_trip_up_to_but_not_at_their_end(load):
    every = "trip_id,start_time,end_time,headway_secs\nt,13:00:00,13:20:00,600\n"
    assert [trip[1] for trip in calls(load(frequencies=every))] == [("Café", 3640), ("Café", 4240)]


@pytest.mark.parametrize("late", ["24:10:00", "00:10:00"])
def test_yesterdays_trip_runs_on_past_midnight_even_after_the_feeds_last_day(load, late):
    timetable = load(
        calendar=WEEK + "daily,0,1,0,0,0,0,0,20260101,20260609\n",
        stop_times=TIMES + f"t,23:59:00,23:59:00,w,1\nt,{late},{late},e,2\n",
    )
    assert [trip.departs_s for trip in timetable.trips] == [[-60, 600]]


def test_blank_times_are_shared_out_by_distance(load):
    times = TIMES + "t,12:00:00,12:00:00,w,1\nt,,,m,2\nt,,,e,3\nt,12:30:30,12:30:30,far,4\n"
    assert calls(load(stop_times=times)) == [[("West End", 0), ("Café", 30), ("East End", 60)]]


def test_a_trip_that_leaves_the_map_and_returns_is_two(load):
    times = TIMES + "t,12:00:00,,w,1\nt,12:20:00,,far,2\nt,12:40:00,,e,3\n"
    timetable = load(stop_times=times)
    assert calls(timetable) == [[("West End", 0)], [("East End", 2400)]]
    assert [(c.comes_from_afar, c.goes_on) for c in timetable.courses] == [(0, 1), (1, 0)]


def test_a_platform_takes_what_it_lacks_from_its_station(load):
    stops = tables()["stops"].replace("stop_lon", "stop_lon,parent_station") + "m1,,,,m\n"
    assert (
        calls(load(stops=stops, stop_times=tables()["stop_times"].replace(",m,", ",m1,"))) == USUAL
    )


@pytest.mark.parametrize(
    ("number", "mode", "bodiless"),
    [(200, "bus", ""), (704, "bus", ""), (109, "train", ""), (900, "tram", "shares_street"),
     (4, "craft", "no_way")],
)  # fmt: skip
def test_route_types_basic_and_extended(load, number, mode, bodiless):
    (course,) = load(routes=f"route_id,route_type\nr,{number}\n").courses
    assert (course.mode, course.bodiless) == (mode, bodiless)


def test_rails_that_a_road_crosses_carry_no_bodies(tmp_path):
    feed = write_feed(tmp_path, routes="route_id,route_type\nr,2\n")
    (course,) = load_feed(feed, street(level_crossing=True).city(), WEDNESDAY, 1).courses
    assert course.bodiless == "no_rails"


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"stops": None}, "stops.txt is missing"),
        ({"calendar": None}, "calendar.txt or calendar_dates.txt"),
        ({"routes": "route_id\nr\n"}, "routes.txt, line 1: there is no column route_type"),
        ({"routes": "route_id,route_type\nr,bus\n"}, "routes.txt, line 2: route_type is 'bus'"),
        ({"routes": "route_id,route_type\nr,3,4\n"}, "line 2: this row has too many cells"),
        ({"routes": 'route_id,route_type\n"r,3\ns,3\n'}, "line 2: this is not CSV; is a quote"),
        ({"stop_times": TIMES + "\nt,noon,,w,1\n"}, "line 3: arrival_time is 'noon'; write HH"),
        ({"stop_times": TIMES + "t,1:00:00,,x,1\n"}, "line 2: stop_id 'x' is not in stops.txt"),
        ({"stop_times": TIMES + "t,,,w,1\n"}, "trip 't' has no time at its first or last stop"),
        ({"stop_times": TIMES + "t,1:00,,w,1\nt,1:01,,e,1\n"}, "line 3: trip 't' has two stops"),
        ({"stop_times": TIMES + "t,1:00:00,,far,1\n"}, "no trip stops on this map"),
        ({"stops": "stop_id,stop_lat,stop_lon\nw,nan,0\n"}, "line 2: stop_lat is 'nan'"),
        ({"calendar_dates": DATES + "daily,20261340,1\n"}, "line 2: date is '20261340'"),
        ({"calendar_dates": DATES + "Daily,20260610,2\n"}, "'Daily' in the calendar, but 'daily'"),
        ({"calendar_dates": DATES + ",20260610,2\n"}, "dates.txt, line 2: service_id is blank"),
        ({"calendar": tables()["calendar"].replace("daily", "")}, "line 2: service_id is blank"),
        ({"trips": tables()["trips"] + "r,,u\n"}, "trips.txt, line 3: service_id is blank"),
        ({"stop_times": TIMES + "t,13:00 AM,,w,1\n"}, "line 2: arrival_time is '13:00 AM'"),
        ({"trips": tables()["trips"] + "r,0daily,u\n"}, "spell them alike"),
        ({"frequencies": "trip_id,start_time,end_time,headway_secs\nT,1:00,2:00,60"}, "'T' in f"),
        ({"stops": tables()["stops"] + "w,Again,50,10\n"}, "line 8: stop_id 'w' is on an earlier"),
        ({"trips": tables()["trips"] + "r,never,t\n"}, "line 3: trip_id 't' is on an earlier"),
        ({"stop_times": TIMES + "t,1:00,,w,1\nt,2:00,,w,1\n"}, "line 3: trip 't' has two stops"),
        ({"stops": "stop_id,stop_lat,stop_lon\nw,50,10\nm,,\ne,50,10"}, "'m' has no stop_lat"),
        ({"day": datetime.date(2027, 3, 1)}, "valid from 2026-01-01 to 2026-12-31"),
    ],
)
def test_a_bad_feed_is_refused_with_the_place_and_the_cause(load, changed, message):
    with pytest.raises(InputError, match=message):
        load(**changed)


def test_a_file_that_is_no_zip_is_refused(tmp_path, city):
    (tmp_path / "feed.zip").write_text("<html>")
    with pytest.raises(InputError, match="not a zip file"):
        load_feed(tmp_path / "feed.zip", city, WEDNESDAY, 1)


def test_a_feed_is_read_once_for_each_content(load, monkeypatch):
    first = load()
    monkeypatch.setattr(gtfs, "read_journeys", lambda *arguments: [])
    assert load().to_bytes() == first.to_bytes()
    assert load(routes="route_id,route_type\nr,3\nunread,3\n").trips == []


def test_a_stored_timetable_is_the_same_and_a_damaged_one_is_refused(load):
    stored = load().to_bytes()
    assert timetable_from_bytes(stored, "it").to_bytes() == stored
    with pytest.raises(InputError, match="damaged"):
        timetable_from_bytes(stored[:-9], "it")


def test_the_town_has_a_bus_and_a_train_each_way_and_a_last_bus():
    timetable = load_town_lines(load_town(1), 1)
    assert (
        sorted(c.mode for c in timetable.courses if not c.bodiless) == ["bus"] * 2 + ["train"] * 2
    )
    ends = {(c.mode, c.calls[0].stop, c.calls[-1].stop) for c in timetable.courses}
    assert len(ends) == 4
    assert {stop for _, *stops in ends for stop in stops} == {"North Station", "South Station"}
    assert max(trip.departs_s[0] for trip in timetable.trips) == 23 * 3600


def test_whole_numbers_may_have_the_point_that_a_data_frame_gives_them(load):
    times = TIMES.replace("\n", ",pickup_type,drop_off_type\n") + (
        "t,12:00:10,12:00:20,w,1.0,,\nt,12:01:00,12:01:00,m,2.0,1.0,1.0\n"
        "t,12:01:30,12:01:30,e,3.0,,0.0\n"
    )
    (course,) = load(stop_times=times, calendar_dates=DATES + "daily,20260610.0,1.0\n").courses
    allowed = [(call.picks_up, call.sets_down) for call in course.calls]
    assert allowed == [(True, False), (False, False), (False, True)]


def test_a_table_saved_again_with_a_second_extension_is_read_unless_it_is_there_twice(
    tmp_path, city
):
    feed, removed = write_feed(tmp_path), DATES + "daily,20260610,2\n"
    (feed / "calendar_dates.xlsx").touch()
    with pytest.raises(InputError, match=r"calendar_dates\.xlsx is a workbook"):
        load_feed(feed, city, WEDNESDAY, 1)
    (feed / "Calendar_Dates.txt.CSV").write_text(removed)
    assert calls(load_feed(feed, city, WEDNESDAY, 1)) == []
    (feed / "calendar_dates.txt").write_text(DATES)
    with pytest.raises(InputError, match="are the same table; remove one"):
        load_feed(feed, city, WEDNESDAY, 1)


def test_times_may_be_on_a_spreadsheets_twelve_hour_clock(load):
    times = ["11:59:00 AM", "12:01:00\u202fPM", "1:00 pm", "12:05:00 AM"]
    on_24_hours = ["11:59:00", "12:01:00", "13:00:00", "00:05:00"]

    def read(written):
        rows = (f"t,{time},,{'wmew'[n]},{n}\n" for n, time in enumerate(written))
        return calls(load(stop_times=TIMES + "".join(rows)))

    assert read(times) == read(on_24_hours) != []
