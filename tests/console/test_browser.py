"""The console in real Chromium. Screenshots are left in each test's temporary folder."""

import re

import pytest
from playwright.sync_api import expect

from tests.daemons import eventually
from tests.gateway.material import ADA, BLANK, STRANGER, frames, jpeg, photo
from visavis.media.pictures import write_clip
from visavis_services.demo.footage import carphone
from visavis_services.storage.keys import Scope


@pytest.fixture
def shoot(page, tmp_path):
    return lambda name: page.screenshot(path=tmp_path / f"{name}.png", full_page=True)


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page).to_have_title(re.compile(name, re.IGNORECASE))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def add_file(page, name, content, kind="image/jpeg"):
    tiles = page.locator(".tile").count()
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": kind, "buffer": content})
    expect(page.locator(".tile")).to_have_count(tiles + 1)


def name_subject(page, subject):
    page.get_by_role("textbox", name="Subject id").fill(subject)


def verdict(page):
    return page.locator(".verdict:visible strong")


def problem(page):
    return page.locator(".problem:visible:not(:empty)")


def test_enrol_and_verify_by_webcam(page, shoot, admin_key, server_store, new_id):
    shoot("sign-in")
    sign_in(page, admin_key)
    expect(page.get_by_text("No camera yet")).to_be_visible()
    shoot("empty")
    press(page, "Add webcam")
    expect(page.locator(".tile video")).to_be_visible()
    name_subject(page, new_id)
    press(page, "Enrol")
    expect(page.get_by_role("checkbox", name="has agreed")).to_be_focused()  # refused without consent
    page.keyboard.press("Space")
    press(page, "Enrol")
    expect(page.locator(".box")).to_be_visible()
    shoot("enrolling")
    expect(verdict(page)).to_have_text("Enrolled")
    assert next(server_store.audit.entries(subject=new_id)).details["consent"] is True

    page.get_by_role("link", name="Verify them now").click()
    press(page, "Verify")
    expect(verdict(page)).to_have_text("Accepted")
    expect(page.get_by_role("meter")).to_have_attribute("data-tone", "good")
    expect(page.locator(".matchers")).to_contain_text("embedding")

    page.get_by_role("checkbox", name="Keep watching").check()
    press(page, "Verify")
    expect(page.get_by_role("log")).to_contain_text("Verified")
    shoot("watching")
    press(page, "Stop")
    expect(page.get_by_role("log")).to_contain_text("when the watch ended")


def test_files_guidance_and_the_timeline_at_phone_width(page, shoot, admin_key, new_id, tmp_path):
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, admin_key)
    expect(page).to_have_title(re.compile("Enrol"))
    add_file(page, "ada.jpg", photo(ADA))
    name_subject(page, new_id)
    page.get_by_role("checkbox").check()
    press(page, "Enrol")
    expect(verdict(page)).to_have_text("Enrolled")
    press(page, "Remove ada.jpg")

    go(page, "Verify")
    swap = write_clip(tmp_path / "swap.mp4", frames(ADA, 24)[:12] + frames(STRANGER, 24), 15)
    add_file(page, "swap.mp4", swap.read_bytes(), "video/mp4")
    add_file(page, "wall.jpg", jpeg(BLANK))
    page.get_by_role("checkbox").check()
    press(page, "Verify")
    expect(verdict(page)).to_have_text("Rejected")
    expect(page.get_by_role("log")).to_contain_text(re.compile("Different person.*Verified"))
    expect(page.locator(".advice")).to_have_text(["", "Step in front of the camera"])
    for name in ("Verify", "Subjects", "Status", "Enrol"):
        go(page, name)
        page.wait_for_load_state("networkidle")
        shoot(f"phone-{name}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_subjects_are_text_and_can_be_deleted_by_keyboard(page, shoot, admin_key, client):
    name = '<img src=x onerror="alert(1)"> 李雷/&?#'
    client.enroll(name, photo(ADA))
    sign_in(page, admin_key)
    go(page, "Subjects")
    page.keyboard.press("Tab")
    page.keyboard.type("李雷/&")
    expect(page.locator("#subjects-view .rows bdi")).to_have_text([name])
    page.wait_for_timeout(500)  # the list is drawn again once typing has stopped
    assert page.locator("main img").count() == 0
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text(name)
    shoot("delete")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("No id contains that text.")).to_be_visible()
    assert not list(client.subjects("李雷/&"))


def test_status(page, shoot, admin_key, client):
    page.emulate_media(color_scheme="dark")
    sign_in(page, admin_key)
    go(page, "Status")
    for text in ("Ready", "1 in 10,000", client.status().world):
        expect(page.locator(".facts")).to_contain_text(text)
    expect(page.locator(".actors")).to_contain_text(client.status().actors[0].name)
    shoot("status")


def test_error_states(page, shoot, admin_key):
    sign_in(page, "wrong ключ")
    expect(problem(page)).to_contain_text("wrong or revoked")
    sign_in(page, admin_key)
    go(page, "Verify")
    name_subject(page, "nobody")
    press(page, "Verify")
    expect(problem(page)).to_contain_text("There is no camera")
    add_file(page, "ada.jpg", photo(ADA))
    press(page, "Verify")
    expect(problem(page)).to_contain_text("No subject 'nobody'")
    page.context.clear_permissions()
    press(page, "Add webcam")
    expect(problem(page).first).to_contain_text("webcam")
    shoot("errors")


def test_a_verify_only_key_sees_no_scores_and_is_signed_out_when_revoked(page, server_store, client, new_id):
    client.enroll(new_id, carphone())
    key, secret = server_store.keys.create("kiosk", [Scope.VERIFY])
    sign_in(page, secret)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Verify", "Status"])
    press(page, "Add webcam")
    expect(page.locator(".tile")).to_be_visible()
    name_subject(page, new_id)
    page.get_by_role("checkbox").check()
    press(page, "Verify")
    expect(verdict(page)).to_have_text("Verified")
    expect(page.locator(".evidence")).to_be_hidden()
    server_store.keys.revoke(key.id)
    expect(page.locator("#sign-in-view .problem")).to_contain_text("revoked")
    assert page.locator("video").count() == 0
    eventually(lambda: client.status().streams == 0)
