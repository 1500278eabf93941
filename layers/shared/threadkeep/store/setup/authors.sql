select author from messages where author is not null union select author from memories where author is not null
