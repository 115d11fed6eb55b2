"""Takes files in, and arranges their pages. A file becomes pages by way of these modules, in this order:

service     the calls: CreateDocument, AddFiles, StartIngest
uploads     announces the files, and queues the task that splits them (`retrying` does so for locked ones)
places      says where their pages go
split       that task, which commits pages as they come
unpacking   goes through the files in order
sources     gets hold of one: uploaded, fetched, or from a ZIP or manifest (`containers`, `archive`)
render      makes each page's image, in a child process; `transcriptions` reads the text beside it
new_pages   records the pages; `importing` gives them that text, and `duplicates` finds those that are there twice
arranging   later turns, cuts and moves them
remaking    makes a damaged image again
"""
