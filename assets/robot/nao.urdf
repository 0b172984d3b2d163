<robot name="nao">
  <link name="Torso">
    <inertial>
      <origin xyz="-0.000918483 0 0.0576574" />
      <mass value="2.8903" />
      <inertia ixx="0.037427" iyy="0.0244433" izz="0.0157447" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <collision>
      <origin xyz="0 0 0.02" />
      <geometry>
        <box size="0.1 0.14 0.2" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.18" />
      <geometry>
        <sphere radius="0.062" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0.108 0" />
      <geometry>
        <box size="0.05 0.05 0.24" />
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.108 0" />
      <geometry>
        <box size="0.05 0.05 0.24" />
      </geometry>
    </collision>
  </link>
  <link name="LHipYawPitch">
    <inertial>
      <origin xyz="-0.0078 -0.0111 0.0266" />
      <mass value="0.0698" />
      <inertia ixx="2.3e-05" iyy="4.8e-05" izz="5e-05" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="LHipYawPitchJoint" type="revolute">
    <parent link="Torso" />
    <child link="LHipYawPitch" />
    <origin xyz="0 0.05 -0.085" />
    <axis xyz="0 0.707107 -0.707107" />
    <limit lower="-1.145" upper="0.741" effort="3.348" velocity="4.162" />
  </joint>
  <link name="LHipRoll">
    <inertial>
      <origin xyz="-0.0155 0.0003 -0.0052" />
      <mass value="0.1405" />
      <inertia ixx="2.4e-05" iyy="6.1e-05" izz="5.4e-05" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="LHipRollJoint" type="revolute">
    <parent link="LHipYawPitch" />
    <child link="LHipRoll" />
    <origin xyz="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.379" upper="0.79" effort="3.348" velocity="4.162" />
  </joint>
  <link name="LHipPitch">
    <inertial>
      <origin xyz="0.0014 0.0022 -0.0537" />
      <mass value="0.3897" />
      <inertia ixx="0.00051" iyy="0.000465" izz="0.000301" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.05" />
      <geometry>
        <box size="0.07 0.07 0.09" />
      </geometry>
    </collision>
  </link>
  <joint name="LHipPitchJoint" type="revolute">
    <parent link="LHipRoll" />
    <child link="LHipPitch" />
    <origin xyz="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.536" upper="0.484" effort="3.023" velocity="6.402" />
  </joint>
  <link name="LKneePitch">
    <inertial>
      <origin xyz="0.0045 0.0023 -0.0494" />
      <mass value="0.3014" />
      <inertia ixx="0.000446" iyy="0.000388" izz="0.000186" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.05" />
      <geometry>
        <box size="0.07 0.07 0.09" />
      </geometry>
    </collision>
  </link>
  <joint name="LKneePitchJoint" type="revolute">
    <parent link="LHipPitch" />
    <child link="LKneePitch" />
    <origin xyz="0 0 -0.1" />
    <axis xyz="0 1 0" />
    <limit lower="-0.092" upper="2.113" effort="3.023" velocity="6.402" />
  </joint>
  <link name="LAnklePitch">
    <inertial>
      <origin xyz="0.0005 0.0003 0.0069" />
      <mass value="0.1342" />
      <inertia ixx="3.2e-05" iyy="6.8e-05" izz="5.5e-05" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="LAnklePitchJoint" type="revolute">
    <parent link="LKneePitch" />
    <child link="LAnklePitch" />
    <origin xyz="0 0 -0.1029" />
    <axis xyz="0 1 0" />
    <limit lower="-1.189" upper="0.923" effort="3.023" velocity="6.402" />
  </joint>
  <link name="LAnkleRoll">
    <inertial>
      <origin xyz="0.0254 0.0033 -0.0324" />
      <mass value="0.1718" />
      <inertia ixx="0.005087" iyy="0.005353" izz="0.005413" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <collision>
      <origin xyz="0.02 0.003 -0.03011" />
      <geometry>
        <box size="0.15 0.075 0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="LAnkleRollJoint" type="revolute">
    <parent link="LAnklePitch" />
    <child link="LAnkleRoll" />
    <origin xyz="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.398" upper="0.769" effort="3.348" velocity="4.162" />
  </joint>
  <link name="RHipYawPitch">
    <inertial>
      <origin xyz="-0.0078 0.0111 0.0266" />
      <mass value="0.0698" />
      <inertia ixx="2.3e-05" iyy="4.8e-05" izz="5e-05" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="RHipYawPitchJoint" type="revolute">
    <parent link="Torso" />
    <child link="RHipYawPitch" />
    <origin xyz="0 -0.05 -0.085" />
    <axis xyz="0 0.707107 0.707107" />
    <limit lower="-1.145" upper="0.741" effort="3.348" velocity="4.162" />
  </joint>
  <link name="RHipRoll">
    <inertial>
      <origin xyz="-0.0155 -0.0003 -0.0052" />
      <mass value="0.1405" />
      <inertia ixx="2.4e-05" iyy="6.1e-05" izz="5.4e-05" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="RHipRollJoint" type="revolute">
    <parent link="RHipYawPitch" />
    <child link="RHipRoll" />
    <origin xyz="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.79" upper="0.379" effort="3.348" velocity="4.162" />
  </joint>
  <link name="RHipPitch">
    <inertial>
      <origin xyz="0.0014 -0.0022 -0.0537" />
      <mass value="0.3897" />
      <inertia ixx="0.00051" iyy="0.000465" izz="0.000301" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.05" />
      <geometry>
        <box size="0.07 0.07 0.09" />
      </geometry>
    </collision>
  </link>
  <joint name="RHipPitchJoint" type="revolute">
    <parent link="RHipRoll" />
    <child link="RHipPitch" />
    <origin xyz="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.536" upper="0.484" effort="3.023" velocity="6.402" />
  </joint>
  <link name="RKneePitch">
    <inertial>
      <origin xyz="0.0045 -0.0023 -0.0494" />
      <mass value="0.3014" />
      <inertia ixx="0.000446" iyy="0.000388" izz="0.000186" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.05" />
      <geometry>
        <box size="0.07 0.07 0.09" />
      </geometry>
    </collision>
  </link>
  <joint name="RKneePitchJoint" type="revolute">
    <parent link="RHipPitch" />
    <child link="RKneePitch" />
    <origin xyz="0 0 -0.1" />
    <axis xyz="0 1 0" />
    <limit lower="-0.092" upper="2.113" effort="3.023" velocity="6.402" />
  </joint>
  <link name="RAnklePitch">
    <inertial>
      <origin xyz="0.0005 -0.0003 0.0069" />
      <mass value="0.1342" />
      <inertia ixx="3.2e-05" iyy="6.8e-05" izz="5.5e-05" ixy="0" ixz="0" iyz="0" />
    </inertial>
  </link>
  <joint name="RAnklePitchJoint" type="revolute">
    <parent link="RKneePitch" />
    <child link="RAnklePitch" />
    <origin xyz="0 0 -0.1029" />
    <axis xyz="0 1 0" />
    <limit lower="-1.189" upper="0.923" effort="3.023" velocity="6.402" />
  </joint>
  <link name="RAnkleRoll">
    <inertial>
      <origin xyz="0.0254 -0.0033 -0.0324" />
      <mass value="0.1718" />
      <inertia ixx="0.005087" iyy="0.005353" izz="0.005413" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <collision>
      <origin xyz="0.02 -0.003 -0.03011" />
      <geometry>
        <box size="0.15 0.075 0.03" />
      </geometry>
    </collision>
  </link>
  <joint name="RAnkleRollJoint" type="revolute">
    <parent link="RAnklePitch" />
    <child link="RAnkleRoll" />
    <origin xyz="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.769" upper="0.398" effort="3.348" velocity="4.162" />
  </joint>
</robot>
