"""A list of posts, as each platform's API would give it."""

from html import escape


def own(posts):
    return [{"id": p.id, "parent": p.parent, "text": p.text, "author": p.author} for p in posts]


def x_v2(posts, word="tweets"):
    data = [
        {
            "id": p.id,
            "text": escape(p.text, quote=False),
            "conversation_id": "1",
            "author_id": f"u{p.id}",
            f"referenced_{word}": [{"type": "replied_to", "id": p.parent}] if p.parent else [],
        }
        for p in reversed(posts)
    ]
    users = [{"id": f"u{p.id}", "username": p.author} for p in posts]
    return {"data": data, "includes": {"users": users}}


def x_v1(posts):
    return [
        {
            "id": int(p.id),
            "id_str": p.id,
            "text": "cut short…",
            "extended_tweet": {"full_text": escape(p.text, quote=False)},
            "in_reply_to_status_id_str": p.parent,
            "user": {"screen_name": p.author},
        }
        for p in posts
    ]


def mastodon(posts):
    status, *replies = [
        {
            "id": p.id,
            "in_reply_to_id": p.parent,
            "content": f"<p><span>{escape(p.text)}</span></p>",
            "account": {"acct": p.author},
        }
        for p in posts
    ]
    return [{"ancestors": [], "descendants": replies}, status]


def nested(posts, node):
    def build(post):
        return node(post, [build(reply) for reply in posts if reply.parent == post.id])

    return build(posts[0])


def bluesky(posts):
    def node(p, replies):
        post = {"uri": p.id, "author": {"handle": p.author}, "record": {"text": p.text}}
        return {"post": post | {"replyCount": len(replies)}, "replies": replies}

    return {"thread": nested(posts, node)}


def hacker_news(posts):
    def node(p, children):
        item = {"id": int(p.id), "text": f"<p>{escape(p.text)}", "author": p.author}
        return item | {"story_id": 1, "children": children}

    return nested(posts, node)


def listing(things):
    return {"kind": "Listing", "data": {"children": things}}


def reddit(posts):
    def node(p, replies):
        if p.parent is None:
            link = {"id": p.id, "title": escape(p.text, quote=False), "author": p.author}
            return [listing([{"kind": "t3", "data": link}]), listing(replies)]
        comment = {
            "id": p.id,
            "parent_id": "t3_1" if p.parent == "1" else f"t1_{p.parent}",
            "body": p.text,
            "body_html": escape(f"<div><p>{escape(p.text)}</p></div>", quote=False),
            "author": p.author,
            "replies": listing(replies) if replies else "",
        }
        return {"kind": "t1", "data": comment}

    return nested(posts, node)


WRITERS = [own, x_v2, lambda p: x_v2(p, "posts"), x_v1, mastodon, bluesky, hacker_news, reddit]
