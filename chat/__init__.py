from chat.utils import moved

moved.install()
