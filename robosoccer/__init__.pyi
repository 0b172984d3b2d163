from robosoccer import envs as envs
from robosoccer import learning as learning
from robosoccer.api import train as train
from robosoccer.api import watch as watch
from robosoccer.core.errors import RobosoccerError as RobosoccerError
from robosoccer.evaluation.evaluate import evaluate as evaluate
from robosoccer.experiments.experiment import run_experiment
from robosoccer.games.catalog import make_game as make_game
from robosoccer.games.game import Outcome as Outcome
from robosoccer.learning.config import load_config as load_config
from robosoccer.learning.run_folder import read_run as read_run
from robosoccer.learning.trainer import resume as resume
from robosoccer.policies.catalog import load_policy as load_policy
from robosoccer.reports.page import report as report
from robosoccer.tuning.search import tune as tune

__version__: str
experiment = run_experiment
