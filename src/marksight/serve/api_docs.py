"""Swagger UI, from files that are installed rather than fetched."""

from importlib.resources import files

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

# FastAPI's own page has an inline script, which the content security policy forbids.
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>marksight API</title>
<link rel="icon" href="static/icon.svg"><link rel="stylesheet" href="swagger/swagger-ui.css">
<div id="api"></div>
<script src="swagger/swagger-ui-bundle.js"></script><script src="static/docs.js"></script></html>"""


def add(app: FastAPI) -> None:
    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(PAGE)

    app.mount("/swagger", StaticFiles(directory=str(files("fastapi_offline") / "static")))
