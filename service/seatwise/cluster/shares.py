"""Which worker gets which camera."""

import heapq
from collections import Counter
from collections.abc import Mapping


def share_out(
    cameras: Mapping[int, int], holders: Mapping[int, str], capacities: Mapping[str, int]
) -> dict[int, str]:
    """Fill all workers to about the same share of their capacity, and none beyond it.

    `cameras` gives each one's number of seats, in which capacities are counted. A camera stays with
    its holder unless that one has more than its share, in which case its last in `cameras` move.
    Cameras for which there is no room are left out.
    """
    held = Counter[str]()
    for camera, worker in holders.items():
        held[worker] += cameras.get(camera, 0)
    shares = _shares(sum(cameras.values()), held, capacities)
    dealt, loads = dict[int, str](), Counter[str]()

    def fits(camera: int, worker: str) -> bool:
        return loads[worker] + cameras[camera] <= capacities.get(worker, 0)

    for camera, seats in cameras.items():
        if fits(camera, worker := holders.get(camera, "")) and loads[worker] < shares[worker]:
            dealt[camera] = worker
            loads[worker] += seats
    # Wide cameras are the hardest to place. Of the rest, those that had a worker go first.
    waiting = [camera for camera in cameras if camera not in dealt]
    for camera in sorted(waiting, key=lambda one: (-cameras[one], holders.get(one) not in shares)):
        if with_room := [worker for worker in capacities if fits(camera, worker)]:
            dealt[camera] = worker = max(with_room, key=lambda one: shares[one] - loads[one])
            loads[worker] += cameras[camera]
    return dealt


def _shares(seats: int, held: Mapping[str, int], capacities: Mapping[str, int]) -> dict[str, int]:
    """Each next seat goes to the worker that it would leave least full (Jefferson's method).

    Among equals, one that already holds such a seat goes first, so that nothing moves for a tie.
    """

    def offer(worker: str, count: int) -> tuple[float, bool, str, int]:
        return count / capacities[worker], count > held[worker], worker, count

    offers = sorted(offer(worker, 1) for worker, capacity in capacities.items() if capacity)
    shares = dict.fromkeys(capacities, 0)
    for _ in range(min(seats, sum(capacities.values()))):
        *_, worker, count = offers[0]
        shares[worker] = count
        heapq.heapreplace(offers, offer(worker, count + 1))
    return shares
