insert into migrations (number) values (%s)
