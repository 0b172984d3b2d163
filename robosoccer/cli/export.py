"""robosoccer export"""

from argparse import ArgumentParser, Namespace

SECTIONS = ("game",)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("policy", metavar="POLICY", help="a run folder, a policy file or a built-in name")
    parser.add_argument("--onnx", metavar="FILE", required=True, help="where to write the graph")


def run(arguments: Namespace) -> None:
    from robosoccer.exporting.export import export_onnx

    print(export_onnx(arguments.policy, arguments.onnx, game=arguments.game))
