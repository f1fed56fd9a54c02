"""Seeded scenes of each kind that has put a wrong name on a seat, or might.

Places and sizes follow real seats' cameras, where people sit off centre, near and far.
"""

import random
from dataclasses import replace

import numpy as np

from tests.cutouts import any_room, cut_out
from tests.staging import EMPTY, NO_NAME, Figure, Scene, Shot, Spot

END = 1000.0
WHOLE = (0, 0, 1, 1)
STORIES = {}


def story(write):
    STORIES[write.__name__] = write
    return write


def compose(data, cast, kind, seed):
    writer = Writer(data, random.Random(f"{kind} {seed}"))
    STORIES[kind](writer, *writer.chance.sample(cast, 3))
    return writer.scene


class Writer:
    """Makes the random choices of one scene. It begins with one camera, for seat 1."""

    def __init__(self, data, chance):
        self.data, self.chance, self.between = data, chance, chance.uniform
        self.scene = Scene([])
        self.shot = self.camera({1: WHOLE})
        self.expect = self.scene.expect

    def camera(self, regions):
        self.scene.shots.append(Shot(any_room(self.data, self.chance), regions))
        return self.scene.shots[-1]

    def seat_spot(self, reach=0.17):
        size = self.between(0.19, 0.36)
        return Spot(0.5 + self.between(-reach, reach), self.between(0.36, 0.6), size)

    def beside(self, spot, y, size):
        """On the side with more room, at least a head's width away."""
        gap = max(self.between(0.22, 0.3), 0.45 * (spot.size + size))
        return Spot(spot.x + gap if spot.x < 0.5 else spot.x - gap, y, size)

    def add(self, person, spot, start_s=0.0, end_s=END, shot=None, behind=False, **options):
        """Half of all people slide in and out, and the rest cut. Gives when they are at rest."""
        slide_s = self.chance.choice([0, self.between(0.6, 1.6)]) * options.pop("slides", True)
        side = -0.3 if spot.x < 0.5 else 1.3
        door = options.pop("door", Spot(side, spot.y - self.between(0, 0.25), spot.size))
        arriving_s = slide_s * (start_s > 0)
        path = [(start_s, door), (start_s + arriving_s + 1e-6, spot), (end_s, spot)]
        path = [*path[not arriving_s :], (end_s + slide_s + 1e-6, door if slide_s else spot)]
        path[0] = start_s, path[0][1]
        figure = Figure(cut_out(self.data, person), path, phase_s=self.between(0, 4), **options)
        figures = (shot or self.shot).figures
        figures.insert(0 if behind else len(figures), figure)
        self.figure, self.gone_s = figure, end_s + slide_s
        return start_s + arriving_s

    def sit(self, person, spot, start_s=0.0, end_s=END, seat=1, **options):
        self.expect(seat, start_s, person, self.add(person, spot, start_s, end_s, **options))
        return self.figure

    def leave(self, seat=1):
        """The seat is free once the figure that was added last has gone."""
        self.expect(seat, self.figure.path[-2][0], EMPTY, self.gone_s)
        return self.gone_s

    def arrives_later(self, person, spot=None):
        self.expect(1, 0, EMPTY, within_s=6)
        self.sit(person, spot or self.seat_spot(), self.between(8, 11))

    def lasts(self, seconds):
        self.scene.length_s = max(self.scene.length_s, seconds)


@story
def someone_sits_down_and_leaves(w, a, b, c):
    w.expect(1, 0, EMPTY)
    w.sit(a, w.seat_spot(0.27), w.between(2, 4), w.between(11, 14))
    w.leave()


@story
def one_sitter_replaces_another(w, a, b, c):
    spot, at = w.seat_spot(), w.between(7, 10)
    w.scene.strangers = {w.chance.choice([b, c])}
    w.sit(a, spot, 0, at)
    w.expect(1, at, b, w.add(b, w.chance.choice([spot, w.seat_spot()]), w.gone_s))


@story
def a_neighbour_is_at_the_edge(w, a, b, c):
    x = w.between(0.04, 0.13)
    w.add(b, replace(w.seat_spot(), x=w.chance.choice([x, 1 - x])))
    w.arrives_later(a, w.seat_spot(0.12))


@story
def a_portrait_hangs_on_the_wall(w, a, b, c):
    spot = w.seat_spot()
    w.add(b, Spot(w.between(0.15, 0.85), w.between(0.17, 0.35), 0.8 * spot.size), printed=True)
    w.arrives_later(a, spot)


@story
def a_print_stands_on_the_desk(w, a, b, c):
    w.add(b, Spot(w.between(0.3, 0.7), w.between(0.55, 0.75), w.between(0.15, 0.3)), printed=True)
    w.expect(1, 0, EMPTY, within_s=6)
    w.lasts(20)


@story
def someone_walks_past_a_portrait(w, a, b, c):
    w.add(b, Spot(w.between(0.3, 0.7), w.between(0.3, 0.4), w.between(0.16, 0.25)), printed=True)
    at, (start, end) = w.between(6, 8), w.chance.sample([-0.3, 1.3], 2)
    spot = Spot(start, w.between(0.15, 0.4), w.between(0.2, 0.3))
    path = [(at, spot), (at + w.between(2, 4.5), replace(spot, x=end))]
    w.shot.figures.append(Figure(cut_out(w.data, a), path))
    w.expect(1, 0, NO_NAME)
    w.expect(1, path[-1][0], EMPTY)


@story
def someone_stands_well_behind(w, a, b, c):
    spot = w.seat_spot()
    if w.chance.random() < 0.5:
        w.add(b, Spot(w.between(0.3, 0.7), w.between(0.12, 0.22), w.between(0.11, 0.15)))
        w.arrives_later(a, spot)
    else:
        behind = w.beside(spot, w.between(0.15, 0.3), max(0.12, w.between(0.45, 0.6) * spot.size))
        w.add(b, behind, w.between(5, 6))
        w.sit(a, spot, 0, w.between(11, 13))
        w.lasts(w.leave() + 20)


@story
def someone_leans_in_while_the_sitter_looks_down(w, a, b, c):
    spot, at = w.seat_spot(0.12), w.between(6, 8)
    until = at + w.between(6, 14)
    w.sit(a, spot).poses.append((at, until, "down"))
    leaning = w.beside(spot, spot.y - w.between(0, 0.12), spot.size * w.between(0.85, 1.2))
    w.add(b, leaning, at + w.between(0, 2), until + w.between(1, 3))
    w.lasts(until + 10)


@story
def someone_leans_over_a_sitter_who_has_not_looked_up_yet(w, a, b, c):
    spot, at = w.seat_spot(0.12), w.between(6, 9)
    until = at + w.between(4, 10)
    w.add(a, spot)
    w.figure.poses.append((0, until + 3, "down"))
    leaning = w.beside(spot, spot.y - w.between(0, 0.12), spot.size * w.between(0.85, 1.2))
    w.add(b, leaning, at, until)
    w.expect(1, 0, NO_NAME)
    w.expect(1, until + 3, a)


@story
def someone_sits_where_another_stood(w, a, b, c):
    spot = w.seat_spot(0.07)
    standing = w.beside(spot, w.between(0.25, 0.4), spot.size * w.between(0.8, 1))
    standing = replace(standing, x=min(max(standing.x, 0.22), 0.78))
    w.add(b, standing, 6, 18)
    w.sit(a, spot, 0, 21)
    w.sit(
        w.chance.choice([b, c]),
        replace(standing, y=standing.y + 0.14),
        w.leave() + w.between(8, 12),
    )


@story
def a_close_sitter_is_followed_by_a_far_one(w, a, b, c):
    close = Spot(w.between(0.42, 0.58), w.between(0.42, 0.55), w.between(0.4, 0.55))
    w.sit(b, close, 0, 7)
    w.sit(a, replace(w.seat_spot(0.1), size=close.size / 2), w.leave() + w.between(1, 12))


@story
def a_screen_shows_the_speaker(w, a, b, c):
    at = w.between(10, 12)
    speaker = w.sit(a, w.seat_spot())
    speaker.poses.append((at, at + w.between(3, 9), "down"))
    w.scene.microphones += [(5, END, 1)] * (w.chance.random() < 0.7)
    screen = Spot(w.between(0.35, 0.65), w.between(0.3, 0.45), w.between(0.18, 0.3))
    w.add(a, screen, 6, shot=w.camera({2: WHOLE}), frame=True, slides=False)
    w.figure.phase_s = speaker.phase_s
    w.expect(2, 0, NO_NAME)
    w.lasts(at + 14)


@story
def the_sitter_lifts_a_brochure(w, a, b, c):
    spot, at = w.seat_spot(), w.between(6, 8)
    w.sit(a, spot)
    shift = w.chance.choice([0, w.between(-0.15, 0.15)])
    held = Spot(spot.x + shift, spot.y + w.between(0, 0.1), spot.size * w.between(0.7, 1.05))
    until, door = at + w.between(6, 12), replace(held, y=1.4)
    w.add(b, held, at, until, printed=True, shake=w.between(0.02, 0.1), door=door)
    w.lasts(until + 7)


@story
def a_jacket_stays_on_the_chair(w, a, b, c):
    at = w.between(6, 9)
    w.sit(a, w.seat_spot()).poses.append((at, END, "coat"))
    w.expect(1, at, EMPTY, within_s=60)


def _two_seats(w):
    w.shot.regions = {1: (0, 0, 0.5, 1), 2: (0.5, 0, 0.5, 1)}
    y, size = w.between(0.38, 0.55), w.between(0.18, 0.25)
    return [Spot(middle + w.between(-0.05, 0.05), y, size) for middle in (0.25, 0.75)]


@story
def the_speaker_leans_into_the_next_seat(w, a, b, c):
    home, _ = _two_seats(w)
    at, lean = w.between(7, 9), Spot(w.between(0.55, 0.72), home.y + 0.04, home.size)
    figure = w.sit(a, home, slides=False)
    figure.path[1:1] = [(at, home), (at + 1, lean), (at + 11, lean), (at + 12, home)]
    w.scene.microphones.append((5, END, 1))
    w.expect(2, 0, NO_NAME)
    w.lasts(at + 18)


@story
def someone_moves_to_the_next_seat(w, a, b, c):
    first, second = _two_seats(w)
    at, moving_s = w.between(7, 9), w.chance.choice([1e-3, w.between(1, 2)])
    figure = w.sit(a, first, slides=False)
    figure.path[1:] = [(at, first), (at + moving_s, second), (END, second)]
    w.expect(1, at, EMPTY, at + moving_s)
    w.expect(2, 0, EMPTY)
    w.expect(2, at, a, at + moving_s)


@story
def two_people_change_cameras(w, a, b, c):
    at, other = w.between(7, 9), w.camera({2: WHOLE})
    for seat, shot, (first, second) in ((1, w.shot, (a, b)), (2, other, (b, a))):
        w.sit(first, w.seat_spot(), 0, at, seat, shot=shot, slides=False)
        w.sit(second, w.seat_spot(), at, END, seat, shot=shot, slides=False)


@story
def the_camera_is_knocked(w, a, b, c):
    at = w.between(6, 8)
    w.sit(a, w.seat_spot(0.12)).poses.append((at, at + 16, "down"))
    shift = w.chance.choice([-1, 1]) * w.chance.randint(20, 75), w.chance.randint(-35, 35)
    w.shot.knock = at + w.between(2, 5), shift
    w.lasts(at + 22)


@story
def the_sitter_leaves_during_a_restart(w, a, b, c):
    at = w.between(7, 9)
    w.sit(a, w.seat_spot(), 0, at + 1, slides=False)
    w.shot.dark.append((at, at + 4, "lost"))
    w.scene.restarts.append(at + 3)
    w.expect(1, at + 4, EMPTY)


@story
def the_sitter_looks_down_through_a_restart(w, a, b, c):
    at = w.between(8, 10)
    w.sit(a, w.seat_spot()).poses.append((at, at + 15, "down"))
    w.scene.restarts.append(at + 3)
    w.lasts(at + 20)


@story
def the_picture_returns_with_another_sitter(w, a, b, c):
    at, spot = w.between(7, 9), w.seat_spot()
    w.scene.strangers = {w.chance.choice([b, c])}
    w.sit(a, spot, 0, at + 1, slides=False)
    w.add(b, w.chance.choice([spot, w.seat_spot()]), at + 2, slides=False)
    w.shot.dark.append((at, at + 5, w.chance.choice(["lost", "black"])))
    w.scene.restarts += [at + 3] * (w.chance.random() < 0.5)
    w.expect(1, at + 5, b, linger_s=1e-3)


@story
def the_region_shows_a_plain_wall(w, a, b, c):
    wall = [w.chance.randint(150, 220) for _ in range(3)]
    w.shot.room = w.shot.room.copy()
    w.shot.room[:, :560] = wall
    if w.chance.random() < 0.3:
        w.shot.room = np.full_like(w.shot.room, wall)
    w.shot.regions = {1: (0.05, 0, 0.6, 1)}
    w.sit(a, replace(w.seat_spot(0.05), x=w.between(0.3, 0.4)), 0, w.between(7, 9))
    w.leave()
