    if ((parts & @part@) && imu_ready && (imu_ready = imu_read(@part@, counts))) {
@lines@    }
