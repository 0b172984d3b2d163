from . import envs as envs
from . import learning as learning
from .api import train as train
from .api import watch as watch
from .core.errors import RobosoccerError as RobosoccerError
from .envs.batch import make_batch as make_batch
from .evaluation.evaluate import evaluate as evaluate
from .experiments.experiment import experiment as experiment
from .exporting.export import export_onnx as export_onnx
from .games.catalog import make_game as make_game
from .games.game import Outcome as Outcome
from .games.metrics import Metric as Metric
from .leagues.league import league as league
from .learning.config import load_config as load_config
from .learning.run_folder import read_run as read_run
from .learning.trainer import resume as resume
from .policies.catalog import load_policy as load_policy
from .reports.page import report as report
from .tuning.search import tune as tune
from .viewer.recording.storage import load_recording as load_recording

__version__: str
