"""Which side of the road they drive on, by place. Outlines are rough: borders may be 50 km out."""

import shapely

# West, south, east and north, in degrees.
_BOXES = {
    "Ireland, Scotland, Wales and most of England": (-11.0, 49.8, 1.0, 61.0),
    "East Anglia and Kent": (1.0, 51.0, 1.8, 53.2),
    "Channel Islands": (-2.8, 49.1, -1.98, 49.8),
    "Malta": (14.1, 35.7, 14.7, 36.15),
    "Cyprus": (32.2, 34.5, 34.7, 35.8),
    "Mauritius": (57.0, -21.0, 64.0, -19.0),
    "Seychelles": (55.0, -5.0, 56.1, -3.6),
    "Maldives": (72.0, -1.0, 74.0, 8.0),
    "Hong Kong": (113.83, 22.15, 114.45, 22.51),
    "Macau": (113.528, 22.1, 113.6, 22.216),
    "Australia": (112.0, -44.0, 160.0, -10.0),
    "Papua New Guinea and the Solomons": (141.0, -12.0, 163.0, -1.0),
    "New Zealand": (166.0, -48.0, 179.0, -34.0),
    "Fiji": (176.5, -20.0, 180.0, -16.0),
    "Tonga": (-176.0, -22.0, -173.0, -15.0),
    "Samoa": (-173.0, -14.2, -171.2, -13.3),
    "Guyana and Suriname": (-59.7, 2.0, -54.05, 8.5),
    "Jamaica and the Caymans": (-81.5, 17.6, -76.1, 19.6),
    "Bahamas": (-79.1, 23.3, -73.0, 27.3),
    "Bermuda": (-65.0, 32.2, -64.6, 32.5),
    "Virgin Islands": (-65.1, 17.6, -64.2, 18.8),
    "Antigua and St Kitts": (-62.9, 16.6, -61.6, 17.75),
    "Dominica": (-61.55, 15.15, -61.2, 15.7),
    "St Lucia to Trinidad, and Barbados": (-61.85, 10.0, -59.3, 14.2),
    "Falklands": (-61.5, -52.5, -57.5, -51.0),
}
# Longitude and latitude of each corner.
_OUTLINES = {
    "Southern and eastern Africa": (
        "11 -17.3, 22 -17.7, 22 -13, 24 -13, 24 -11, 27.5 -12.1, 29.6 -13.3, 28.4 -11.3, 28.8 -8.5,"
        "30.6 -8.2, 29.4 -4.6, 30.8 -3.2, 30.6 -1.1, 29.6 -1.4, 29.9 1, 31.2 2.2, 30.8 3.6, 34 4.3,"
        "36 4.6, 39 3.5, 41.9 4, 41 2.8, 41 -1, 42 -2, 41.5 -15, 34 -36, 16 -36"
    ),
    "South Asia": (
        "61.6 24.5, 63 27, 61 29.7, 66.3 29.8, 66.4 31, 69.3 32, 71.1 34.2, 71.5 36.4, 75 37,"
        "79 34.5, 79 31.3, 86 28.1, 92 28, 96 29.3, 97.2 27.8, 95.1 26.5, 93.3 23, 92.3 20.7,"
        "94.3 6.5, 77 5"
    ),
    "Thailand, Malaysia and Indonesia": (
        "94 6, 98.5 9.8, 99.6 11.8, 98.2 15.1, 98.6 16.6, 97.5 18.5, 98 19.7, 100.1 20.4,"
        "101.2 19.5, 101 17.6, 102.7 17.88, 103.5 18.4, 104.8 17.4, 104.7 16.4, 105.6 15.6,"
        "105.2 14.3, 102.9 14.2, 102.3 13.4, 102.9 11.6, 104 7, 117 7.4, 119.4 5.3, 119.5 4.3,"
        "127 4.6, 141 -1, 141 -11, 105 -11"
    ),
    "Japan": ("122.8 24, 128.5 33, 129.4 34.75, 138 40, 139.5 45.7, 145.4 45.5, 146 43, 143 24"),
}


def usual_side(origin: tuple[float, float] | None) -> str:
    """The side at a latitude and longitude. Off the Earth it is the right."""
    if origin is None:
        return "right"
    lines = shapely.from_wkt([f"LINESTRING ({corners})" for corners in _OUTLINES.values()])
    areas = [shapely.box(*box) for box in _BOXES.values()]
    areas += [shapely.Polygon(shapely.get_coordinates(line)) for line in lines]
    return "left" if shapely.contains_xy(areas, origin[1], origin[0]).any() else "right"
