from .dataset.store import Dataset as Dataset
from .errors import SqgError as SqgError
from .records import Conversation as Conversation
from .records import Decision as Decision
from .records import Passage as Passage
from .records import SourceTurn as SourceTurn
from .records import Span as Span
from .records import Turn as Turn
