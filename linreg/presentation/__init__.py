"""Text, tables and charts for the pages, the terminal and reports. No text here contains markup.

Every function is a pure function of computed results: it reads no source and runs no fit. Text functions
return messages. Table and chart builders render them in the current language, so do not cache their output.
"""
