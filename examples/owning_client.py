"""An owning peer: start `vw serve`, then run python examples/owning_client.py ADDRESS [SECONDS]

The server says what the near people intend. This walks them, sixty times a second.
"""

import collections
import sys
import time

import vw


def main(address, seconds=5.0):
    with vw.connect(address, mode="owner", radius_m=80) as city:
        fires, ends = city.time + float(seconds) / 3, city.time + float(seconds)
        poses, last = city.poses(), time.perf_counter()
        while city.is_connected and city.time < ends:
            now = time.perf_counter()
            poses, last = city.interpolated(now - last), now  # Walks, reports; draw `poses` here.
            if city.time >= fires:
                fires = ends
                city.post("gunshot")
            time.sleep(1 / 60)  # Stands in for waiting for the display.
        owned = city.owned()
        print(f"walking {len(owned)} of the {len(poses)} in view")
        for mood, count in sorted(collections.Counter(owned["mood"].tolist()).items()):
            print(f"{mood}: {count}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:3])
    except (vw.InputError, vw.DisconnectedError) as error:
        sys.exit(f"error: {error}")
