-- Fills a new database from the psql variable `content`. No feed is ever updated.
update ttrss_users
set salt = :'content'::json ->> 'salt', pwd_hash = :'content'::json ->> 'hash';

insert into ttrss_user_prefs (owner_uid, pref_name, value)
values (1, 'DEFAULT_SEARCH_LANGUAGE', 'English');

create temporary table feeds as
select * from json_to_recordset(:'content'::json -> 'feeds')
    as f(id int, title text, host text, category text);

-- Dates count back from now, so that the first view, of the last day, has articles.
create temporary table articles as
select *, date_trunc('hour', localtimestamp) - hours_old * interval '1 hour' as posted
from json_to_recordset(:'content'::json -> 'articles') as a(
    id int, feed int, title text, link text, content text, author text,
    hours_old int, tag text, unread bool, starred bool, label text
);

insert into ttrss_feed_categories (owner_uid, title)
select distinct 1, category from feeds order by category;

insert into ttrss_feeds (owner_uid, title, cat_id, feed_url, site_url, update_interval, last_updated)
select 1, f.title, c.id, 'https://' || host || '/feed.xml', 'https://' || host || '/', -1, localtimestamp(0)
from feeds f join ttrss_feed_categories c on c.title = f.category order by f.id;

insert into ttrss_entries (
    title, guid, link, content, content_hash, author, lang,
    updated, date_entered, date_updated, tsvector_combined
)
select title, link, link, content, md5(content), author, 'en',
    posted, posted, posted, to_tsvector('english', title || ' ' || content)
from articles order by id;

insert into ttrss_user_entries (
    ref_id, uuid, feed_id, owner_uid, tag_cache, label_cache, unread, last_read, marked, last_marked
)
select id, '', feed, 1, tag, '',
    unread, case when not unread then posted end, starred, case when starred then posted end
from articles order by id;

insert into ttrss_tags (owner_uid, tag_name, post_int_id)
select 1, tag, id from articles order by id;

insert into ttrss_labels2 (owner_uid, caption)
select distinct 1, label from articles where label is not null order by label;

insert into ttrss_user_labels2 (label_id, article_id)
select l.id, a.id from articles a join ttrss_labels2 l on l.caption = a.label;
