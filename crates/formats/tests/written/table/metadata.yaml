rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 2
  files:
  - duration:
      nanoseconds: 2
    message_count: 3
    path: table.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 3
  relative_file_paths:
  - table.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 3
    topic_metadata:
      name: /camera/points
      offered_qos_profiles: []
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: 
        RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  version: 9
