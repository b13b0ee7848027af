"""A diagnosis on the spot. Nothing is stored or sent."""

from flask import Blueprint, flash, render_template, request
from flask.typing import ResponseReturnValue

from bot.replies import render_text
from bot.web.context import backend
from bot.web.folding import fold_post
from knowledge.posts.post import Post, UnreadableError
from knowledge.posts.reader import Reader

blueprint = Blueprint("paste", __name__)

_MAX_ECHOED_CHARACTERS = 200_000


@blueprint.route("/diagnose", methods=["GET", "POST"])
def show() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("paste.html", diagnosis=None, text="")
    engines = backend().engines
    engine = engines.current
    text = request.form.get("text", "")
    try:
        post = _submitted(engine.reader, text)
    except UnreadableError as error:
        flash(f"Cannot diagnose this: {error}.", "error")
        return render_template("paste.html", diagnosis=None, text=text), 400
    diagnosis, study = engine.diagnose(post), engine.study(post)
    # The masked text, so that a pasted token does not come back in the page.
    echoed = post.parts[0].text if text.strip() and post.parts else ""
    return render_template(
        "paste.html",
        text=echoed if len(echoed) <= _MAX_ECHOED_CHARACTERS else "",
        diagnosis=diagnosis,
        parts=fold_post(post, study.lines, diagnosis, 0),
        timeline=study.facts.timeline,
        reply=render_text(diagnosis, automatic=False, templates=engines.templates),
    )


def _submitted(reader: Reader, text: str) -> Post:
    uploads = [upload for upload in request.files.getlist("files") if upload.filename]
    if not text.strip() and not uploads:
        raise UnreadableError("there is no text and no file")
    if not text.strip() and len(uploads) == 1:  # It may be a saved mail.
        return reader.file(uploads[0].filename or "", uploads[0].stream)
    return reader.text(text, files=[(upload.filename or "", upload.read()) for upload in uploads])
