from itertools import islice, pairwise

import gazelet


def test_the_simulated_person_suits_each_method_while_time_goes_on():
    samples, seen = [], []
    with gazelet.connect("sim", lockstep=True) as client:
        source = client.connection.transport.device.camera
        for method in ("strip-classic", "face", "strip"):
            client.try_method(method)
            samples += islice(client.samples(), 3)
            seen.append((source.simulator.rig.strip, source.simulator.head_motion))
    assert seen == [("marked", "still"), ("absent", "free"), ("marked", "free")]
    assert all(earlier.time_s < later.time_s for earlier, later in pairwise(samples))
