"""A thin client: start `vw serve`, then run python examples/thin_client.py ADDRESS [SECONDS]

It sends its stick and camera, and draws what the server sends back, as a game would.
"""

import sys
import time

import vw


def main(address, seconds=5.0):
    with vw.connect(address, radius_m=80, events=["bark", "crime"]) as city:
        poses = city.poses()
        print(f"playing {city.player}, with {len(poses)} poses near")
        city.move(heading=270, speed=1.4)
        city.look(facing=270)
        city.do("gunshot")
        ends, last = city.time + float(seconds), time.perf_counter()
        while city.is_connected and city.time < ends:
            now = time.perf_counter()
            poses, last = city.interpolated(now - last), now  # Draw `poses` here.
            for bark in city.barks():
                print(f"{bark.entity}: {bark.fields['text']}")
            for refusal in city.refusals():
                print("refused:", refusal)
            time.sleep(1 / 60)  # Stands in for waiting for the display.
        print(f"{(poses['activity'] == 'flee').sum()} are fleeing at frame {city.frame}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:3])
    except (vw.InputError, vw.DisconnectedError) as error:
        sys.exit(f"error: {error}")
