"""The ways in which real boards close an ad, beyond those that `Board.close` has."""

from urllib.request import urlopen

from crawler.demo.server import Reply

BANNERS = (
    "This role is closed",
    "JOB EXPIRED",
    "该职位已下线",
    "此職位已經關閉",
    "Applications for this job have now closed.",
)


def page_of(ad):
    with urlopen(ad.url) as reply:
        return reply.read().decode()


def serve(board, ad, page):
    board.route(ad.path, page if isinstance(page, Reply) else Reply(page))


def with_banner(page, words):
    assert "<body>" in page
    return page.replace("<body>", f"<body><div class=x1>{words}</div>")


def close_with_banner(board, ad, words=BANNERS[0]):
    serve(board, ad, with_banner(page_of(ad), words))
    board.close(ad, "unlist")


def close_with_notice(board, ad, **fields):
    """The notice takes the place of these fields, in the page's usual markup."""
    kept = ad.fields
    ad.fields = kept | (fields or {"description": "This job is no longer available."})
    page = page_of(ad)
    ad.fields = kept
    serve(board, ad, page)
    board.close(ad, "unlist")


def send_away(board, ad):
    serve(board, ad, Reply(status=302, headers={"Location": "http://127.0.0.9:9/careers"}))
    board.close(ad, "unlist")
