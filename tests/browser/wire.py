class Wire:
    """Intercepts a page's table sockets. Set `losing` to "commands", "reveals" or "replies" to drop those."""

    def __init__(self, page):
        self.losing = None
        page.route_web_socket("**/tables/*/live", self._connect)

    def _loses(self, frame):
        return self.losing == "commands" or (self.losing == "reveals" and "reveal_entropy" in frame)

    def _connect(self, client):
        server = client.connect_to_server()
        client.on_message(lambda frame: self._loses(frame) or server.send(frame))
        server.on_message(lambda frame: self.losing == "replies" or client.send(frame))
