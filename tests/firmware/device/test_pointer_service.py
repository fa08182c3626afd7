import pytest

from gazelet.errors import GazeletError
from gazelet.peripheral.device_pointer import DevicePointer
from gazelet_firmware.device import status_led
from gazelet_firmware.device.pointer_service import PointerService
from gazelet_firmware.pointer.mouse import Mouse, click_states
from gazelet_firmware.protocol.messages import Done, MouseReports, pack_profile
from support.fakes import model_for
from support.peripheral import ABOVE_PX, MODEL, Peripheral

HERE, THERE = (200, 100), (700, 300)


@pytest.fixture
def new(fake_tracking):
    return Peripheral()


@pytest.fixture
def mouse(new):
    new.calibrate()
    return new


def hold_button(mouse):
    DevicePointer(mouse.client).steer(next_click="drag")
    assert mouse.look(HERE, 1.3)[-1] == (1, 200, 200)


def test_nothing_moves_until_there_is_a_calibration(new):
    assert new.look(HERE, 3) == []
    new.calibrate()
    assert new.look(HERE, 1.3)[-2:] == [(1, 200, 200), (0, 200, 200)]


def test_calibrating_lets_go_and_keeps_still(mouse):
    hold_button(mouse)
    mouse.reports.clear()
    mouse.client.stream(calibrating=True)
    assert mouse.reports + mouse.look(THERE, 3) == [(0, 200, 200)]
    mouse.client.stream()
    assert (1, 700, 600) in mouse.look(THERE, 1.3)


def test_a_model_on_trial_moves_nothing(mouse):
    mouse.client.try_method("strip")
    mouse.client.upload("trial", MODEL)
    assert mouse.look(HERE, 3) == []


def test_losing_the_gaze_lets_go(mouse):
    hold_button(mouse)
    assert mouse.look(None, 3) == [(0, 200, 200)]


def test_settings_take_effect_at_once(mouse):
    mouse.client.configure(dwell_s=0.3, area_left=0.5, area_width=0.5)
    assert (1, 600, 200) in mouse.look(HERE, 0.5)
    mouse.client.configure(pointer="off")
    assert mouse.look(THERE, 3) == []


def test_a_pause_by_eye_outlives_new_settings_and_a_restart(mouse):
    pointer = DevicePointer(mouse.client)
    mouse.look((500, -150), 1.3)
    assert pointer.state.paused
    mouse.client.configure(dwell_s=0.3)
    assert mouse.look(HERE, 3) == []
    assert PointerService(mouse.device, None).pointer.paused
    pointer.steer(paused=False)
    assert mouse.look(THERE, 1)
    assert not PointerService(mouse.device, None).pointer.paused


def test_a_host_follows_the_dwell_and_makes_it_give_way(mouse):
    pointer = DevicePointer(mouse.client)
    mouse.look(HERE, 0.6)
    assert (pointer.state.x, pointer.state.progress) == pytest.approx((200, 0.5), abs=0.11)
    pointer.steer(give_way_s=2)
    assert mouse.look(THERE, 1.9) == []
    assert mouse.look(THERE, 0.5)
    with pytest.raises(GazeletError, match="cannot take next_click = middle"):
        pointer.steer(next_click="middle")


def test_a_host_takes_over_and_its_button_is_released_when_it_goes(mouse):
    pointer = DevicePointer(mouse.client)
    with pytest.raises(GazeletError, match="while subscribed to"):
        pointer.send([Mouse(1, 1)])
    pointer.take_over()
    mouse.switch_down = True
    assert mouse.look(HERE, 3) == []
    assert pointer.state.switch_down
    pointer.send(click_states("drag", 500, 250))
    for back in (0, 1):  # repeats
        mouse.client.connection.request(MouseReports((pointer._number - back) % 2**32, bytes(6)), Done)
    mouse.client.close()
    mouse.device.step()
    assert mouse.reports == [(0, 500, 500), (1, 500, 500), (0, 500, 500)]


def test_paused_drops_what_a_host_sends(mouse):
    pointer = DevicePointer(mouse.client)
    pointer.take_over()
    pointer.steer(paused=True)
    pointer.send(click_states("left", 500, 250))
    assert mouse.reports == []


def test_the_light_tells_each_state(new):
    lit = []
    lamp = status_led.StatusLed(new.device, new.pointing, lit.append)
    new.device.add(lamp)

    def shown(gaze):
        new.look(gaze, 0.1)
        beats = [lamp.on_step(beat * status_led.BEAT_NS) or lit[-1] for beat in range(12)]
        return "".join(".#"[beat] for beat in beats)

    assert shown(HERE) == status_led.CALIBRATE
    new.calibrate()
    assert (shown(None), shown(HERE)) == (status_led.SEARCHING, status_led.READY * 12)
    new.pointing.pointer.next_click = "right"
    assert shown(HERE) == status_led.SPECIAL_CLICK * 4
    new.pointing.pointer.paused = True
    assert shown(HERE) == status_led.PAUSED
    new.device.problem = "no camera"
    assert shown(HERE) == status_led.FAULT


def test_a_device_alone_recenters_and_resumes_from_a_round_of_the_corners(new):
    new.client.upload("profile", pack_profile(model_for(screen=(1000, 500), shift=(220, -60)), {}))
    DevicePointer(new.client).steer(paused=True)
    for x, y in ((0, 0), (1000, 0), (1000, 500), (0, 500), (0, 0)):
        new.look((x, y - ABOVE_PX), 0.5)
    assert new.look((300, 200 - ABOVE_PX), 1.4)[-2] == (
        1,
        pytest.approx(300, abs=5),
        pytest.approx(400, abs=5),
    )
    assert new.device.store.load("correction")
