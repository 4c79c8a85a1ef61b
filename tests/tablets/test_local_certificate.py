import os
import shutil
import ssl
import subprocess
from datetime import timedelta

import pytest
from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from tests.tablets.certificates import NOW, handshake, issue_files, own_host
from therapy.tablets import addresses, authority, pem
from therapy.tablets.certificates import LocalCertificate, Renewal, check_host
from therapy.tablets.pem import CertificateProblem

PUBLIC = ["example.com", "local.example.com", "notlocal", "8.8.8.8", "172.32.0.1", "2001:db8::1"]


@pytest.fixture
def local(tmp_path, laptop):
    certificate = LocalCertificate(tmp_path, listening="0.0.0.0", host="therapy.home.arpa")
    assert certificate.refresh(NOW)
    return certificate


@pytest.fixture
def folder(tmp_path, local):
    return tmp_path / "tls"


def test_a_strict_client_accepts_each_of_this_machines_names_and_no_other(folder):
    for host in ("therapy.home.arpa", own_host(folder), "10.1.2.3", "localhost", "127.0.0.1"):
        handshake(folder, host)
    with pytest.raises(ssl.SSLCertVerificationError, match="mismatch"):
        handshake(folder, "other.local")


def test_it_meets_apples_rules(folder):
    certificate = pem.read_certificate(folder / "server.pem")
    assert certificate.not_valid_after_utc - certificate.not_valid_before_utc <= timedelta(398)
    assert certificate.not_valid_before_utc <= NOW - timedelta(1)
    purposes = certificate.extensions.get_extension_for_class(x509.ExtendedKeyUsage).value
    assert list(purposes) == [ExtendedKeyUsageOID.SERVER_AUTH]
    assert certificate.signature_hash_algorithm.name == "sha256"


@pytest.mark.parametrize("host", [*PUBLIC, "printer.local", "sis.internal", "other.home.arpa"])
def test_even_with_its_key_the_authority_cannot_vouch_for_anothers_host(folder, host):
    issue_files(folder, [host])
    with pytest.raises(ssl.SSLCertVerificationError, match="permitted subtree violation"):
        handshake(folder, host, "own.pem")


def test_a_name_that_it_was_not_made_for_is_refused_and_changes_nothing(folder, tmp_path):
    with pytest.raises(CertificateProblem, match=r"not made for ot\.internal.*delete that folder"):
        LocalCertificate(tmp_path, listening="0.0.0.0", host="ot.internal").refresh(NOW)
    handshake(folder, "therapy.home.arpa")


def test_an_authority_for_every_local_name_keeps_the_machines_name_and_gains_ours(laptop, tmp_path):
    folder = tmp_path / "tls"
    authority.load_or_create(folder, NOW, host="local")
    issue_files(folder, ["ot-laptop.local"], name="server")
    trusted = (folder / "ca.pem").read_bytes()
    assert LocalCertificate(tmp_path, listening="0.0.0.0", host=None).refresh(NOW)
    for host in ("ot-laptop.local", own_host(folder)):
        handshake(folder, host)
    assert (folder / "ca.pem").read_bytes() == trusted


@pytest.mark.skipif(not shutil.which("openssl"), reason="no openssl on PATH")
def test_openssl_agrees(folder):
    def verify(name):
        options = ["-x509_strict", "-purpose", "sslserver", "-CAfile", "ca.pem"]
        command = ["openssl", "verify", *options, name]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    issue_files(folder, ["example.com"])
    assert verify("server.pem").stdout == "server.pem: OK\n"
    assert "permitted subtree violation" in verify("own.crt").stderr


@pytest.mark.parametrize("host", [*PUBLIC, "under_score.local", "é.local", "fe80::1%eth0"])
def test_a_host_that_it_cannot_cover_is_refused_with_both_ways_out(laptop, tmp_path, host):
    with pytest.raises(CertificateProblem, match=r"leave out --host, or .* --tls-cert"):
        check_host(host)
    with pytest.raises(CertificateProblem, match="is neither"):
        LocalCertificate(tmp_path, listening="127.0.0.1", host=host).refresh(NOW)
    assert not (tmp_path / "tls" / "server.pem").exists()


def test_a_public_address_of_this_machine_does_not_spoil_the_rest(local, folder, laptop):
    laptop.interfaces = {"eth0": ["8.8.8.8"], "wlan0": ["192.168.4.7"]}
    assert local.refresh(NOW)
    handshake(folder, "192.168.4.7")


@pytest.mark.skipif(os.name != "posix", reason="modes are for POSIX")
def test_keys_are_private_and_made_so_again(local, folder):
    keys = [path for path in folder.iterdir() if b"PRIVATE KEY" in path.read_bytes()]
    assert {path.name for path in keys} == {"ca-key.pem", "server.pem"}
    assert [path.stat().st_mode & 0o077 for path in (folder, *keys)] == [0, 0, 0]
    for path in keys:
        path.chmod(0o644)
    local.refresh(NOW)
    assert [path.stat().st_mode & 0o077 for path in keys] == [0, 0]


def test_it_renews_near_its_end_and_on_a_new_address_under_the_same_authority(
    local, folder, laptop
):
    trusted = (folder / "ca.pem").read_bytes()
    assert not local.refresh(NOW + timedelta(330))
    assert local.refresh(NOW + timedelta(340))
    assert local.refresh(NOW)  # the clock was put right
    laptop.interfaces = {}
    assert not local.refresh(NOW)  # the wifi only dropped
    laptop.interfaces = {"wlan0": ["172.20.10.2"]}
    assert local.refresh(NOW)
    handshake(folder, "172.20.10.2")
    assert (folder / "ca.pem").read_bytes() == trusted


def test_the_authoritys_last_days_bring_no_endless_renewal_and_its_end_is_explained(local):
    assert local.refresh(NOW + timedelta(3640))
    assert not local.refresh(NOW + timedelta(3641))
    with pytest.raises(CertificateProblem, match=r"ca\.pem ended on .* delete that folder"):
        local.refresh(NOW + timedelta(3651))
    with pytest.raises(CertificateProblem, match="Set the clock"):
        local.refresh(NOW - timedelta(3))


@pytest.mark.parametrize("name", ["ca.pem", "ca-key.pem"])
@pytest.mark.parametrize("damage", ["emptied", "halved", "removed", "another's"])
def test_a_damaged_authority_is_named_and_never_replaced(local, folder, tmp_path, name, damage):
    path = folder / name
    if damage == "removed":
        path.unlink()
    elif damage == "another's":
        issue_files(tmp_path / "other", ["a.local"])
        shutil.copy(tmp_path / "other" / name, path)
    else:
        path.write_bytes(path.read_bytes()[: 0 if damage == "emptied" else 120])
    before = {each: each.read_bytes() for each in folder.iterdir()}
    with pytest.raises(CertificateProblem, match=rf"{name}.*delete that folder"):
        local.refresh(NOW)
    assert {each: each.read_bytes() for each in folder.iterdir()} == before


def test_a_damaged_server_certificate_is_made_again(local, folder, capsys):
    (folder / "server.pem").write_text("not a certificate")
    assert local.refresh(NOW)
    assert "server.pem holds no readable certificate" in capsys.readouterr().err
    handshake(folder, own_host(folder))


def test_damage_while_running_is_told_once_and_stops_nothing(local, folder, capsys):
    renewal = Renewal(local, on_change=pytest.fail)
    (folder / "ca.pem").write_text("")
    assert [renewal.check(), renewal.check()] == [False, False]
    assert capsys.readouterr().err.count("ca.pem holds no readable certificate") == 1


def test_the_wifi_address_comes_before_virtual_and_self_assigned_ones(laptop):
    laptop.interfaces = {
        "eth0": ["169.254.3.3"],
        "docker0": ["172.17.0.1"],
        "wlan0": ["fe80::1", "fd00::7", "10.1.2.3"],
    }
    assert addresses.reaching("0.0.0.0") == ["10.1.2.3", "172.17.0.1", "169.254.3.3"]
    assert addresses.reaching("::")[:2] == ["10.1.2.3", "fd00::7"]
    assert addresses.reaching("172.17.0.1") == ["172.17.0.1"]
    assert addresses.reaching("127.0.0.1") == []


@pytest.mark.parametrize("name", ["OT_LAPTOP", "Zoë", "localhost", ""])
def test_a_machine_with_no_usable_name_is_reached_by_its_address(laptop, tmp_path, name):
    laptop.name = name
    assert addresses.local_name() is None
    LocalCertificate(tmp_path, listening="0.0.0.0", host=None).refresh(NOW)
    handshake(tmp_path / "tls", "10.1.2.3")
