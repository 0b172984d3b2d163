from .export import export_policy as export_policy
from .vec_env import make_vec_env as make_vec_env
