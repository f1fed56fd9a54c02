"""One correction from end to end: real pictures, a daemon process, HTTP and a CoCon server."""

from tests.cast import NAMES, SeatCamera, enrolment_folder
from tests.harness import Site, until
from tests.stand import Simulator


def test_a_correction_over_http_reaches_the_control_system_and_the_audit_log(tmp_path, models):
    seen, meant = NAMES[:2]
    with Simulator([seen, meant]) as simulator, SeatCamera(seen) as camera:
        control = f'[control]\nurl = "{simulator.url}"\nwrite = "on"\nseating_gives_votes = false'
        with Site(tmp_path / "site", [camera.address], extra=control) as site:
            site.run("enroll", enrolment_folder(tmp_path / "people", [seen, meant]))
            site.start()
            until(lambda: simulator.hall.applied == {1: 1})
            (person,) = site.http.get("/api/v1/people", params={"q": "2 " + meant}).json()["people"]
            site.http.put(
                "/api/v1/seats/1/person", json={"person": person["id"]}
            ).raise_for_status()
            until(lambda: simulator.hall.applied == {1: 2})
            assert f"correct seat  {meant} (id 2) · seat 1" in site.run("audit").stdout
            site.http.delete("/api/v1/seats/1/person").raise_for_status()
            until(lambda: simulator.hall.applied == {1: 1})
