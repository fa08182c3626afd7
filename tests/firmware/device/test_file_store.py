from gazelet_firmware.device.file_store import FileStore


def test_names_are_kept_apart_and_across_restarts(tmp_path):
    store = FileStore(str(tmp_path / "store"))
    assert store.load("model") == b""
    for content in (b"one", b"two", b"three"):
        store.save("model", content)
    store.save("settings", b"{}")
    again = FileStore(str(tmp_path / "store"))
    assert (again.load("model"), again.load("settings")) == (b"three", b"{}")


def test_a_save_cut_at_any_byte_leaves_the_old_content(tmp_path):
    store = FileStore(str(tmp_path))
    store.save("model", b"older")
    store.save("model", b"old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    store.save("model", b"the new model")
    (written,) = [path for path in before if path.read_bytes() != before[path]]
    whole = written.read_bytes()
    for cut in range(len(whole)):
        for remains in (whole[:cut], whole[:cut] + bytes(len(whole) - cut)):
            written.write_bytes(remains)
            assert store.load("model") == b"old"
    store.save("model", b"newest")
    assert store.load("model") == b"newest"
