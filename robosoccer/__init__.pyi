from robosoccer import envs as envs
from robosoccer import learning as learning
from robosoccer.api import train as train
from robosoccer.api import watch as watch
from robosoccer.core.errors import RobosoccerError as RobosoccerError
from robosoccer.experiments.evaluation import evaluate as evaluate
from robosoccer.experiments.experiment import run_experiment
from robosoccer.experiments.reporting import report as report
from robosoccer.experiments.tuning import tune as tune
from robosoccer.games.catalog import make_game as make_game
from robosoccer.games.game import Outcome as Outcome
from robosoccer.learning.config import load_config as load_config
from robosoccer.learning.runs import read_run as read_run
from robosoccer.learning.trainer import resume as resume
from robosoccer.policies.catalog import load_policy as load_policy

__version__: str
experiment = run_experiment
