# Creates Redmine's tables, and fills them through its own models.
require './config/environment'

ActiveRecord::Base.connection.migration_context.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load('en')
Setting.app_title = 'Workshop'
Setting.notified_events = []

User.current = author = User.find_by!(login: 'admin')
repairs, restorations = %w[Repairs Restorations].map do |name|
  Project.create!(name: name, identifier: name.downcase, is_public: true)
end
closed = IssueStatus.find_by!(name: 'Closed')

Issue.transaction do
  JSON.parse(File.read('records.json'), object_class: OpenStruct).each do |record|
    project = (record.number % 5).zero? ? restorations : repairs
    issue = Issue.create!(
      project: project, tracker: Tracker.first, author: author,
      subject: record.title, description: record.note,
      category: project.issue_categories.find_or_create_by!(name: record.category)
    ).reload
    issue.init_journal(author, "Serial: #{record.serial}")
    issue.status = closed if (record.number % 9).zero?
    issue.save!
  end
end
