from benchmarks.flood.floods import floods
from benchmarks.flood.scene import Scene
from tests.services.in_process import Routes


async def test_the_flood_benchmark_has_a_flood_for_every_route(cluster):
    scene = Scene([("ann", "token")], "long", 2000, "old", "full", ["big"], "chatty", "swiss", ["a", "b"], [])
    paths = Routes(cluster).app.openapi()["paths"]
    routes = {f"{method.upper()} {path}" for path, operations in paths.items() for method in operations}
    assert routes - {flood.route for flood in floods(scene)} == set()
